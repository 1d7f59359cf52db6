package dev.lungo.cpu.generated;

import static dev.lungo.cpu.generated.GeneratedPanels.VECTORS;
import static dev.lungo.cpu.x86.VectorOp.VCVTDQ2PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD213PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VFNMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPADDD;
import static dev.lungo.cpu.x86.VectorOp.VPSRAD;
import static dev.lungo.cpu.x86.VectorOp.VPSUBD;

import dev.lungo.cpu.panel.PanelKernels;
import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Operand;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import dev.lungo.graph.ir.RowFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A tile over quantised weights and Q8 inputs. Each group of codes is multiplied exactly, in integers, and then scaled
 * into a float sum. So a sum's bits are the same for any tile, and whether or not the panel was unpacked first.
 */
final class CodeTileGenerator extends TileGenerator {
    /** Registers that a step needs beside the dots and the sums. */
    private static final int WORKING_REGISTERS = 8;

    private final PanelLayout.Codes codes;
    private final CodeUnpacker unpacker;
    private final ByteDot dot;
    private final Mem stack;
    private final int streamSumBytes;
    /** Where the current stream's sums lie on the stack. */
    private final Gpr streamOffset;
    /** The current stream's float sums have registers where those suffice, and lie on the stack otherwise. */
    private final List<Operand> sums = new ArrayList<>();

    CodeTileGenerator(Assembler asm, PanelKernels.TileShape shape) {
        super(asm, shape);
        codes = (PanelLayout.Codes) shape.layout().content();
        unpacker = new CodeUnpacker(asm, shape.layout());
        dot = ByteDot.of(asm, codes, tokens);
        boolean inRegisters = streams == 1 && asm.freeRegisters() >= tokens * VECTORS + WORKING_REGISTERS - 1;
        streamSumBytes = tokens * VECTORS * vectorBytes;
        streamOffset = asm.register();
        stack = asm.local(streams * streamSumBytes);
        for (int i = 0; i < tokens * VECTORS; i++) {
            Mem onStack = stack.plus(i * vectorBytes);
            sums.add(inRegisters ? asm.borrow("sum") : streams == 1 ? onStack : onStack.plus(streamOffset));
        }
    }

    @Override
    void beginSum(int sum, Mem from) {
        move(anySum(sum), from);
    }

    @Override
    void endSum(int sum, Mem to) {
        move(to, anySum(sum));
    }

    private Operand anySum(int sum) {
        return streams == 1 ? sums.get(sum) : stack.plus(sum * vectorBytes);
    }

    @Override
    void multiplyUnit() {
        // Streams take turns every 32 inputs. Longer turns let the waiting streams' prefetching run dry.
        int turn = 8 / codes.stepsPerGroup();
        for (int group = 0; group < codes.scales().size(); group += turn) {
            IntStream groups = IntStream.range(group, group + turn);
            forEachStream(() -> groups.forEach(this::multiplyGroup));
        }
    }

    /** A loop, because a K-quant's unit alone takes half of the cache of decoded instructions. */
    private void forEachStream(Runnable body) {
        if (streams == 1) {
            body.run();
            return;
        }
        asm.forRange(streamOffset, streams * streamSumBytes, streamSumBytes, () -> {
            body.run();
            asm.add(unit, shape.streams().bytesApart());
        });
        asm.add(unit, -streams * shape.streams().bytesApart());
    }

    private void multiplyGroup(int group) {
        int steps = codes.stepsPerGroup();
        int firstStep = group * steps;
        unpacker.withMasks(firstStep, steps, asm.freeRegisters() - VECTORS - dot.stepRegisters(), () -> {
            for (int i = 0; i < steps; i++) {
                int step = firstStep + i;
                prefetch(unit.at(0), step, codes.steps().size());
                try (Vecs weights = asm.borrow("weights", VECTORS)) {
                    for (int v = 0; v < VECTORS; v++) {
                        unpacker.codes(weights.get(v), unit.at(0), step, v);
                    }
                    dot.step(i, weights, t -> block(t, step / 8).plus(4 * (step % 8)));
                }
            }
        });
        addGroup(group, firstStep);
    }

    private void addGroup(int group, int firstStep) {
        int block = firstStep / 8;
        try (Vecs scales = asm.borrow("weight scale", VECTORS)) {
            for (int v = 0; v < VECTORS; v++) {
                unpacker.factor(scales.get(v), unit.at(0), codes.scales().get(group), v);
            }
            for (int t = 0; t < tokens; t++) {
                cancelZero(t, firstStep);
                addScaled(t, block(t, block), scales);
            }
        }
        if (!codes.minimums().isEmpty()) {
            addMinimums(group, firstStep);
        }
        for (int i = 0; i < sums.size(); i++) {
            if (sums.get(i) instanceof Mem onStack) {
                asm.store(onStack, dot.result(i));
            }
        }
    }

    /** Unsigned codes stand {@code zero} too high, which adds zero times the inputs' sum to each dot. */
    private void cancelZero(int token, int firstStep) {
        int zero = unpacker.raisesCodes() ? 128 : codes.zero();
        if (zero == 0) {
            return;
        }
        try (Vec offset = asm.borrow("offset")) {
            loadOffset(offset, token, firstStep);
            if (zero < 128) {
                asm.emit(VPSRAD, offset, offset, Integer.numberOfTrailingZeros(128 / zero));
            }
            for (int i = token * VECTORS; i < (token + 1) * VECTORS; i++) {
                asm.emit(VPADDD, dot.result(i), dot.result(i), offset);
            }
        }
    }

    /** The sum of a group's input bytes, times -128. */
    private void loadOffset(Vec to, int token, int firstStep) {
        Mem block = block(token, firstStep / 8);
        boolean firstHalf = codes.stepsPerGroup() == 4 && firstStep % 8 == 0;
        asm.broadcast(to, block.plus(firstHalf ? RowFormat.Q8_FIRST_HALF_OFFSET : RowFormat.Q8_OFFSET));
        if (firstStep % 8 != 0) {
            try (Vec earlier = asm.borrow("first half")) {
                asm.broadcast(earlier, block.plus(RowFormat.Q8_FIRST_HALF_OFFSET));
                asm.emit(VPSUBD, to, to, earlier);
            }
        }
    }

    /** The sum of a group's inputs, which a block holds ready only for all its 32. */
    private void loadScaledSum(Vec to, int token, int firstStep) {
        Mem block = block(token, firstStep / 8);
        if (codes.stepsPerGroup() == 8) {
            asm.broadcast(to, block.plus(RowFormat.Q8_SCALED_SUM));
            return;
        }
        loadOffset(to, token, firstStep);
        asm.emit(VCVTDQ2PS, to, to);
        asm.emit(VMULPS, to, to, asm.splat(-1f / 128));
        try (Vec inputScale = asm.borrow("input scale")) {
            asm.broadcast(inputScale, block.plus(RowFormat.Q8_SCALE));
            asm.emit(VMULPS, to, to, inputScale);
        }
    }

    private void addScaled(int token, Mem block, Vecs weightScales) {
        try (Vec inputScale = asm.borrow("input scale");
                Vec scale = asm.borrow("scale")) {
            asm.broadcast(inputScale, block.plus(RowFormat.Q8_SCALE));
            for (int v = 0; v < VECTORS; v++) {
                Vec result = dot.result(token * VECTORS + v);
                asm.emit(VCVTDQ2PS, result, result);
                asm.emit(VMULPS, scale, weightScales.get(v), inputScale);
                switch (sums.get(token * VECTORS + v)) {
                    case Vec sum -> asm.emit(VFMADD231PS, sum, result, scale);
                    case Mem sum -> asm.emit(VFMADD213PS, result, scale, sum);
                }
            }
        }
    }

    private void addMinimums(int group, int firstStep) {
        try (Vecs minimums = asm.borrow("minimum", VECTORS);
                Vec inputSum = asm.borrow("input sum")) {
            for (int v = 0; v < VECTORS; v++) {
                unpacker.factor(minimums.get(v), unit.at(0), codes.minimums().get(group), v);
            }
            for (int t = 0; t < tokens; t++) {
                loadScaledSum(inputSum, t, firstStep);
                for (int v = 0; v < VECTORS; v++) {
                    int i = t * VECTORS + v;
                    Vec sum = sums.get(i) instanceof Vec register ? register : dot.result(i);
                    asm.emit(codes.subtractsMinimum() ? VFNMADD231PS : VFMADD231PS, sum, minimums.get(v), inputSum);
                }
            }
        }
    }

    private void move(Operand to, Operand from) {
        if (to instanceof Vec register) {
            asm.load(register, from);
        } else if (from instanceof Vec register) {
            asm.store((Mem) to, register);
        } else {
            try (Vec carrier = asm.borrow("carrier")) {
                asm.load(carrier, from);
                asm.store((Mem) to, carrier);
            }
        }
    }
}
