package dev.lungo.cpu.generated;

import static dev.lungo.cpu.x86.VectorOp.VADDPS;
import static dev.lungo.cpu.x86.VectorOp.VDIVPS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD213PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VFNMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMAXPS;
import static dev.lungo.cpu.x86.VectorOp.VMINPS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPAND;
import static dev.lungo.cpu.x86.VectorOp.VSUBPS;

import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.VectorOp;
import dev.lungo.graph.ir.Activation;

/** Functions of each lane, in place. */
record Nonlinearities(Assembler asm) {
    /** Formula 7.1.26 of Abramowitz and Stegun gives erfc within 1.5e-7. These are its numbers, the highest power first. */
    private static final double[] ERFC = {1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592};

    private static final double ERFC_SLOPE = 0.3275911;

    /** x / (1 + exp(-(linear * of + cubic * of^3))) */
    void timesLogistic(Vec x, Vec of, double linear, double cubic) {
        try (Vec exponent = asm.borrow("exponent")) {
            asm.load(exponent, asm.splat((float) -linear));
            if (cubic != 0) {
                try (Vec square = asm.borrow("square")) {
                    asm.emit(VMULPS, square, of, of);
                    asm.emit(VFNMADD231PS, exponent, square, asm.splat((float) cubic));
                }
            }
            asm.emit(VMULPS, exponent, exponent, of);
            // This far up the divisor is infinite, so even the lowest x gives zero.
            atMost(exponent, 89);
            Exponential.emit(asm, exponent);
            asm.emit(VADDPS, exponent, exponent, asm.splat(1f));
            asm.emit(VDIVPS, x, x, exponent);
        }
    }

    void activate(Vec x, Activation activation) {
        timesLogistic(x, x, activation.linear(), activation.cubic());
    }

    /** tanh u = 2 logistic(2u) - 1 */
    void softCap(Vec x, float cap) {
        try (Vec doubled = asm.borrow("doubled")) {
            asm.load(doubled, asm.splat(2 * cap));
            timesLogistic(doubled, x, 2.0 / cap, 0);
            asm.emit(VSUBPS, x, doubled, asm.splat(cap));
        }
    }

    /** max(x, 0) - |x| erfc(|x| / sqrt 2) / 2 */
    void gelu(Vec x) {
        try (Vec size = asm.borrow("size");
                Vec t = asm.borrow("t");
                Vec tail = asm.borrow("tail")) {
            asm.emit(VPAND, size, x, asm.splat(Integer.MAX_VALUE));
            // The tail is far below a float's last digit by here, and further on its terms would be subnormal and slow.
            atMost(size, 10);
            asm.load(tail, asm.splat(1f));
            asm.load(t, tail);
            asm.emit(VFMADD231PS, t, size, asm.splat((float) (ERFC_SLOPE / Math.sqrt(2))));
            asm.emit(VDIVPS, t, tail, t);
            asm.load(tail, asm.splat((float) ERFC[0] / 2));
            for (int i = 1; i < ERFC.length; i++) {
                asm.emit(VFMADD213PS, tail, t, asm.splat((float) ERFC[i] / 2));
            }
            asm.emit(VMULPS, tail, tail, t);
            asm.emit(VMULPS, tail, tail, size);
            asm.emit(VMULPS, size, size, size);
            asm.emit(VMULPS, size, size, asm.splat(-0.5f));
            Exponential.emit(asm, size);
            atLeast(x, 0);
            asm.emit(VFNMADD231PS, x, tail, size);
        }
    }

    void atMost(Vec x, float limit) {
        bound(VMINPS, x, limit);
    }

    void atLeast(Vec x, float limit) {
        bound(VMAXPS, x, limit);
    }

    /** These instructions give their second operand if either is NaN, so that must be x. */
    private void bound(VectorOp op, Vec x, float limit) {
        try (Vec bound = asm.borrow("bound")) {
            asm.load(bound, asm.splat(limit));
            asm.emit(op, x, bound, x);
        }
    }
}
