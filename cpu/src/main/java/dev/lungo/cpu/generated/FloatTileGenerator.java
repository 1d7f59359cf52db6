package dev.lungo.cpu.generated;

import static dev.lungo.cpu.generated.GeneratedPanels.VECTORS;
import static dev.lungo.cpu.x86.VectorOp.VCVTPH2PS;
import static dev.lungo.cpu.x86.VectorOp.VDPBF16PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VPAND;
import static dev.lungo.cpu.x86.VectorOp.VPSLLD;

import dev.lungo.cpu.panel.PanelKernels;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;

/** A tile over F32, F16 or BF16 weights: each input, broadcast, times a vector of weights, one output per lane. */
final class FloatTileGenerator extends TileGenerator {
    private final ElementType type;
    private final Vecs sums;
    private final int lanes;

    FloatTileGenerator(Assembler asm, PanelKernels.TileShape shape, ElementType type) {
        super(asm, shape);
        this.type = type;
        sums = asm.borrow("sum", streams * tokens * VECTORS);
        lanes = asm.target().lanes();
    }

    @Override
    void beginSum(int sum, Mem from) {
        asm.load(sums.get(sum), from);
    }

    @Override
    void endSum(int sum, Mem to) {
        asm.store(to, sums.get(sum));
    }

    @Override
    void multiplyUnit() {
        // A step takes four bytes of input: one float, or two BF16s.
        int steps = shape.inputFormat().blockBytes() / 4;
        for (int step = 0; step < steps; step++) {
            for (int stream = 0; stream < streams; stream++) {
                Mem streamUnit = unit.at(stream * shape.streams().bytesApart());
                prefetch(streamUnit, step, steps);
                step(streamUnit, step, stream * tokens * VECTORS);
            }
        }
    }

    private void step(Mem unit, int step, int firstSum) {
        boolean pairs = shape.inputFormat() == RowFormat.BF16;
        try (Vecs weights = asm.borrow("weights", VECTORS);
                Vec input = asm.borrow("input")) {
            for (int v = 0; v < VECTORS; v++) {
                if (pairs) {
                    asm.load(weights.get(v), word(unit, step, v));
                } else {
                    widen(weights.get(v), unit, step, v);
                }
            }
            for (int t = 0; t < tokens; t++) {
                asm.broadcast(input, block(t, 0).plus(4 * step));
                for (int v = 0; v < VECTORS; v++) {
                    asm.emit(
                            pairs ? VDPBF16PS : VFMADD231PS,
                            sums.get(firstSum + t * VECTORS + v),
                            weights.get(v),
                            input);
                }
            }
        }
    }

    private void widen(Vec to, Mem unit, int input, int vector) {
        switch (type) {
            case F16 ->
                asm.emit(VCVTPH2PS, to, unit.plus(shape.layout().halfOffset(input, vector * lanes, VECTORS * lanes)));
            case BF16 -> {
                asm.load(to, word(unit, input / 2, vector));
                if (input % 2 == 0) {
                    asm.emit(VPSLLD, to, to, 16);
                } else {
                    asm.emit(VPAND, to, to, asm.splat(0xffff0000));
                }
            }
            default -> asm.load(to, word(unit, input, vector));
        }
    }

    private Mem word(Mem unit, int word, int vector) {
        return unit.plus(shape.layout().wordOffset(word, vector * lanes, VECTORS * lanes));
    }
}
