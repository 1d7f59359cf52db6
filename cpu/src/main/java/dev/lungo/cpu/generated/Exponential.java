package dev.lungo.cpu.generated;

import static dev.lungo.cpu.x86.VectorOp.VFMADD213PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VFNMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMAXPS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPSLLD;
import static dev.lungo.cpu.x86.VectorOp.VSUBPS;

import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Vec;

/** e^x as 2^n * e^r, with r within half of ln 2. Within two units in the last place; exactly 0 from -88 down. */
final class Exponential {
    /** Adding this rounds to an integer n, and leaves n + 127, a float's biased exponent, in the low bits. */
    private static final float ROUNDER = 0x1.8p23f + 127;

    /** Few enough bits that n times it is exact. */
    private static final float LN2_HIGH = 0x1.62ep-1f;

    private static final float LN2_LOW = (float) (Math.log(2) - LN2_HIGH);
    private static final float[] TAYLOR = {1f / 720, 1f / 120, 1f / 24, 1f / 6, 1f / 2, 1, 1};

    private Exponential() {}

    /** In place, for x up to 89, and infinite from about 88.4. A NaN stays one. */
    static void emit(Assembler asm, Vec x) {
        try (Vec power = asm.borrow("power");
                Vec series = asm.borrow("series")) {
            asm.load(power, asm.splat(-88f));
            asm.emit(VMAXPS, x, power, x);
            asm.load(power, asm.splat(ROUNDER));
            asm.emit(VFMADD231PS, power, x, asm.splat((float) (1 / Math.log(2))));
            asm.emit(VSUBPS, series, power, asm.splat(ROUNDER));
            asm.emit(VFNMADD231PS, x, series, asm.splat(LN2_HIGH));
            asm.emit(VFNMADD231PS, x, series, asm.splat(LN2_LOW));
            asm.load(series, asm.splat(TAYLOR[0]));
            for (int i = 1; i < TAYLOR.length; i++) {
                asm.emit(VFMADD213PS, series, x, asm.splat(TAYLOR[i]));
            }
            asm.emit(VPSLLD, power, power, 23);
            asm.emit(VMULPS, x, series, power);
        }
    }
}
