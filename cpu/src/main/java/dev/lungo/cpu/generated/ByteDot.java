package dev.lungo.cpu.generated;

import static dev.lungo.cpu.generated.GeneratedPanels.VECTORS;
import static dev.lungo.cpu.x86.VectorOp.VPABSB;
import static dev.lungo.cpu.x86.VectorOp.VPADDD;
import static dev.lungo.cpu.x86.VectorOp.VPADDW;
import static dev.lungo.cpu.x86.VectorOp.VPDPBUSD;
import static dev.lungo.cpu.x86.VectorOp.VPMADDUBSW;
import static dev.lungo.cpu.x86.VectorOp.VPMADDWD;
import static dev.lungo.cpu.x86.VectorOp.VPSIGNB;

import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import java.util.function.IntFunction;

/** Exact dot products of a group's codes with signed input bytes, in the cheapest way that the target has. */
abstract class ByteDot {
    final Assembler asm;
    final int tokens;
    private final Vecs results;

    private ByteDot(Assembler asm, int tokens) {
        this.asm = asm;
        this.tokens = tokens;
        results = asm.borrow("dot", tokens * VECTORS);
    }

    static ByteDot of(Assembler asm, PanelLayout.Codes codes, int tokens) {
        if (asm.target().vnni()) {
            return new Vnni(asm, tokens);
        }
        return codes.signed() ? new Signed(asm, tokens) : new Narrow(asm, tokens, codes);
    }

    /**
     * Four inputs further. Step 0 starts a group, and after its last step each {@link #result} is an int per lane.
     *
     * @param weights four codes per lane, which may be overwritten
     * @param input each token's four bytes
     */
    abstract void step(int step, Vecs weights, IntFunction<Mem> input);

    /** How many registers a step borrows. */
    abstract int stepRegisters();

    /** Numbered by token, then by vector. */
    final Vec result(int index) {
        return results.get(index);
    }

    private static final class Vnni extends ByteDot {
        Vnni(Assembler asm, int tokens) {
            super(asm, tokens);
        }

        @Override
        int stepRegisters() {
            return 1;
        }

        @Override
        void step(int step, Vecs weights, IntFunction<Mem> input) {
            try (Vec four = asm.borrow("input")) {
                for (int t = 0; t < tokens; t++) {
                    asm.broadcast(four, input.apply(t));
                    for (int v = 0; v < VECTORS; v++) {
                        if (step == 0) {
                            asm.zero(result(t * VECTORS + v));
                        }
                        asm.emit(VPDPBUSD, result(t * VECTORS + v), weights.get(v), four);
                    }
                }
            }
        }
    }

    /** Codes of up to seven bits: several steps add up in 16 bits before one instruction widens them. */
    private static final class Narrow extends ByteDot {
        private final int groupSteps;
        private final int runSteps;
        private final Mem earlierRuns;

        Narrow(Assembler asm, int tokens, PanelLayout.Codes codes) {
            super(asm, tokens);
            groupSteps = codes.stepsPerGroup();
            int largestPair = 2 * 127 * ((1 << codes.bits()) - 1);
            runSteps = Math.min(groupSteps, Integer.highestOneBit(Short.MAX_VALUE / largestPair));
            earlierRuns = asm.local(tokens * VECTORS * asm.target().vectorBytes());
        }

        @Override
        int stepRegisters() {
            return 2;
        }

        @Override
        void step(int step, Vecs weights, IntFunction<Mem> input) {
            try (Vec four = asm.borrow("input");
                    Vec pairs = asm.borrow("pairs")) {
                for (int t = 0; t < tokens; t++) {
                    asm.broadcast(four, input.apply(t));
                    for (int v = 0; v < VECTORS; v++) {
                        Vec run = result(t * VECTORS + v);
                        asm.emit(VPMADDUBSW, step % runSteps == 0 ? run : pairs, weights.get(v), four);
                        if (step % runSteps != 0) {
                            asm.emit(VPADDW, run, run, pairs);
                        }
                    }
                }
            }
            if ((step + 1) % runSteps == 0) {
                widen(step >= runSteps, step + 1 == groupSteps);
            }
        }

        private void widen(boolean continues, boolean last) {
            try (Vec ones = asm.borrow("ones")) {
                asm.load(ones, asm.splat(0x00010001));
                for (int i = 0; i < tokens * VECTORS; i++) {
                    Mem earlier = earlierRuns.plus(i * asm.target().vectorBytes());
                    asm.emit(VPMADDWD, result(i), result(i), ones);
                    if (continues) {
                        asm.emit(VPADDD, result(i), result(i), earlier);
                    }
                    if (!last) {
                        asm.store(earlier, result(i));
                    }
                }
            }
        }
    }

    /**
     * Eight-bit codes without VNNI. Two unsigned codes times two inputs would saturate 16 bits, so a code's magnitude
     * multiplies an input that carries the code's sign: at most 2 * 128 * 127.
     */
    private static final class Signed extends ByteDot {
        private final Vec ones;

        Signed(Assembler asm, int tokens) {
            super(asm, tokens);
            ones = asm.borrow("ones");
            asm.load(ones, asm.splat(0x00010001));
        }

        @Override
        int stepRegisters() {
            return 2 * VECTORS + 1;
        }

        @Override
        void step(int step, Vecs weights, IntFunction<Mem> input) {
            boolean masks = asm.target().avx512();
            try (Vecs magnitudes = asm.borrow("magnitude", VECTORS);
                    Vecs products = asm.borrow("product", VECTORS);
                    Vec spare = asm.borrow(masks ? "zeros" : "input")) {
                for (int v = 0; v < VECTORS; v++) {
                    asm.emit(VPABSB, magnitudes.get(v), weights.get(v));
                }
                if (masks) {
                    asm.zero(spare);
                    for (int v = 0; v < VECTORS; v++) {
                        asm.noteSigns(v, weights.get(v));
                    }
                }
                for (int t = 0; t < tokens; t++) {
                    if (!masks) {
                        asm.broadcast(spare, input.apply(t));
                    }
                    for (int v = 0; v < VECTORS; v++) {
                        Vec product = products.get(v);
                        if (masks) {
                            asm.broadcast(product, input.apply(t));
                            asm.applySigns(v, product, spare);
                        } else {
                            asm.emit(VPSIGNB, product, spare, weights.get(v));
                        }
                        asm.emit(VPMADDUBSW, product, magnitudes.get(v), product);
                        Vec total = result(t * VECTORS + v);
                        asm.emit(VPMADDWD, step == 0 ? total : product, product, ones);
                        if (step > 0) {
                            asm.emit(VPADDD, total, total, product);
                        }
                    }
                }
            }
        }
    }
}
