package dev.lungo.cpu.generated;

import static dev.lungo.cpu.x86.VectorOp.VADDPS;
import static dev.lungo.cpu.x86.VectorOp.VDIVPS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPAND;
import static dev.lungo.cpu.x86.VectorOp.VPERMILPS;
import static dev.lungo.cpu.x86.VectorOp.VSQRTPS;
import static dev.lungo.cpu.x86.VectorOp.VSUBPS;

import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.VectorOp;
import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The row-wise ops, as row kernels. A last, partial vector is masked, so any width will do. */
final class RowGenerator {
    private final Assembler asm;
    private final Nonlinearities functions;
    private final Gpr output;
    private final Gpr first;
    private final Gpr second;
    private final Gpr index;
    private final Gpr headIndex;
    private final Vec x;
    private final Vec y;

    /** One vector of a loop: where it lies in any row, and how many of its lanes count. */
    private record Place(@Nullable Gpr index, int offset, int lanes) {
        Mem in(Gpr row, int elements) {
            return new Mem(row, index, offset + 4 * elements);
        }
    }

    RowGenerator(Assembler asm) {
        this.asm = asm;
        functions = new Nonlinearities(asm);
        output = asm.argument();
        first = asm.argument();
        second = asm.argument();
        index = asm.register();
        headIndex = asm.register();
        x = asm.borrow("x");
        y = asm.borrow("y");
    }

    void generate(Op.RowWise op, int width) {
        switch (op) {
            case Op.Encode _ -> elementWise(width, null, null);
            case Op.Add _ -> elementWise(width, null, VADDPS);
            case Op.Multiply _ -> elementWise(width, null, VMULPS);
            case Op.Activate(Activation activation) -> elementWise(width, activation, null);
            case Op.Gate(Activation activation) -> elementWise(width, activation, VMULPS);
            case Op.Scale _ -> {
                asm.broadcast(y, second.at(0));
                map(width, _ -> asm.emit(VMULPS, x, x, y));
            }
            case Op.Gelu _ -> map(width, _ -> functions.gelu(x));
            case Op.SoftCap(float cap) -> map(width, _ -> functions.softCap(x, cap));
            case Op.SigmoidGate(boolean perRow) ->
                map(width, at -> {
                    if (perRow) {
                        asm.broadcast(y, second.at(0));
                    } else {
                        load(y, at, second, 0);
                    }
                    functions.timesLogistic(x, y, 1, 0);
                });
            case Op.ClampedGate(float slope, float limit) -> map(width, at -> clampedGate(at, slope, limit));
            case Op.Norm norm -> forEachHead(width, norm.scale().columns(), () -> normalise(norm));
            case Op.Rotate(Rope rope, int headSize) -> forEachHead(width, headSize, () -> rotate(rope, headSize));
        }
    }

    void addScaled(int width) {
        asm.broadcast(y, second.at(0));
        forEachVector(width, at -> {
            try (Vec total = asm.borrow("total")) {
                load(total, at, output, 0);
                load(x, at, first, 0);
                asm.emit(VFMADD231PS, total, x, y);
                store(at, 0, total);
            }
        });
    }

    /** SiLU of the sum over as many consecutive rows as there are taps, each times its row of weights. */
    void convolve(int taps, int width) {
        forEachVector(width, at -> {
            try (Vec sum = asm.borrow("sum")) {
                asm.zero(sum);
                for (int tap = 0; tap < taps; tap++) {
                    load(x, at, first, tap * width);
                    load(y, at, second, tap * width);
                    asm.emit(VFMADD231PS, sum, x, y);
                }
                functions.activate(sum, Activation.SILU);
                store(at, 0, sum);
            }
        });
    }

    private void elementWise(int width, @Nullable Activation activation, @Nullable VectorOp withSecond) {
        map(width, at -> {
            if (activation != null) {
                functions.activate(x, activation);
            }
            if (withSecond != null) {
                load(y, at, second, 0);
                asm.emit(withSecond, x, x, y);
            }
        });
    }

    /** Stores x after the body, which finds the first operand's vector there. */
    private void map(int width, Consumer<Place> body) {
        forEachVector(width, at -> {
            load(x, at, first, 0);
            body.accept(at);
            store(at, 0, x);
        });
    }

    private void clampedGate(Place at, float slope, float limit) {
        functions.atMost(x, limit);
        functions.timesLogistic(x, x, slope, 0);
        load(y, at, second, 0);
        functions.atMost(y, limit);
        functions.atLeast(y, -limit);
        asm.emit(VFMADD231PS, x, x, y);
    }

    private void normalise(Op.Norm norm) {
        int size = norm.scale().columns();
        try (Vec mean = asm.borrow("mean");
                Vec factor = asm.borrow("factor")) {
            Consumer<Place> deviation = at -> {
                load(x, at, first, 0);
                if (norm.kind() == Op.Norm.Kind.LAYER) {
                    asm.emit(VSUBPS, x, x, mean);
                    if (at.lanes() < asm.target().lanes()) {
                        asm.emit(VPAND, x, x, asm.firstLanes(at.lanes()));
                    }
                }
            };
            if (norm.kind() == Op.Norm.Kind.LAYER) {
                average(mean, size, at -> {
                    load(x, at, first, 0);
                    asm.emit(VADDPS, mean, mean, x);
                });
            }
            average(factor, size, deviation.andThen(_ -> asm.emit(VFMADD231PS, factor, x, x)));
            asm.emit(VADDPS, factor, factor, asm.splat(norm.epsilon()));
            asm.emit(VSQRTPS, factor, factor);
            asm.load(x, asm.splat(1f));
            asm.emit(VDIVPS, factor, x, factor);
            forEachVector(size, deviation.andThen(at -> {
                asm.emit(VMULPS, x, x, factor);
                load(y, at, second, 0);
                asm.emit(VMULPS, x, x, y);
                if (norm.bias() != null) {
                    load(y, at, second, size);
                    asm.emit(VADDPS, x, x, y);
                }
                store(at, 0, x);
            }));
        }
    }

    private void average(Vec total, int size, Consumer<Place> accumulate) {
        asm.zero(total);
        forEachVector(size, accumulate);
        asm.reduce(VADDPS, total);
        asm.emit(VDIVPS, total, total, asm.splat((float) size));
    }

    private void rotate(Rope rope, int headSize) {
        int rotated = rope.rotatedElements();
        switch (rope.pairing()) {
            case NEIGHBOURS ->
                forEachVector(rotated, at -> {
                    load(x, at, first, 0);
                    asm.emit(VPERMILPS, y, x, 0b10_11_00_01);
                    turn(at, 0, rotated);
                });
            case HALVES ->
                forEachVector(rotated / 2, at -> {
                    for (int own : new int[] {0, rotated / 2}) {
                        load(x, at, first, own);
                        load(y, at, first, rotated / 2 - own);
                        turn(at, own, rotated);
                    }
                });
        }
        forEachVector(headSize - rotated, at -> {
            load(x, at, first, rotated);
            store(at, rotated, x);
        });
    }

    /** x * cosine + y * sine */
    private void turn(Place at, int element, int rotated) {
        try (Vec table = asm.borrow("table")) {
            load(table, at, second, element);
            asm.emit(VMULPS, x, x, table);
            load(table, at, second, rotated + element);
            asm.emit(VFMADD231PS, x, y, table);
            store(at, element, x);
        }
    }

    private void forEachHead(int width, int headSize, Runnable body) {
        asm.forRange(headIndex, width, headSize, () -> {
            body.run();
            asm.add(first, 4 * headSize);
            asm.add(output, 4 * headSize);
        });
    }

    private void forEachVector(int elements, Consumer<Place> body) {
        int lanes = asm.target().lanes();
        int wholeBytes = 4 * (elements - elements % lanes);
        asm.forRange(index, wholeBytes, 4 * lanes, () -> body.accept(new Place(index, 0, lanes)));
        if (elements % lanes > 0) {
            body.accept(new Place(null, wholeBytes, elements % lanes));
        }
    }

    private void load(Vec to, Place at, Gpr row, int elements) {
        asm.load(to, at.in(row, elements), at.lanes());
    }

    private void store(Place at, int elements, Vec from) {
        asm.store(at.in(output, elements), from, at.lanes());
    }
}
