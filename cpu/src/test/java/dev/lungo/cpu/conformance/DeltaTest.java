package dev.lungo.cpu.conformance;

import static dev.lungo.cpu.conformance.Floats.UNIT;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cpu.kernel.DeltaKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.RowFormat;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

class DeltaTest {
    /** Key size, value size, value heads for the one key head, and taps. */
    private static final int[][] SHAPES = {
        {1, 1, 1, 1}, {3, 7, 2, 2}, {16, 32, 1, 4}, {17, 33, 3, 4}, {5, 65, 1, 3}, {128, 128, 2, 4}
    };

    private static List<DeltaShape> shapes() {
        return Stream.of(SHAPES)
                .map(s -> new DeltaShape(1, s[2], s[0], s[1], s[3], DeltaShape.Order.GROUPED))
                .toList();
    }

    @EachSubject
    void theConvolutionMatchesTheReference(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (DeltaShape shape : shapes()) {
                rig.check(shape, random -> {
                    int width = shape.headChannels();
                    long rows = rig.memory.input("rows", Floats.of(shape.taps() * width, _ -> random.nextFloat(-2, 2)));
                    long taps = rig.memory.input("taps", Floats.of(shape.taps() * width, _ -> random.nextFloat(-1, 1)));
                    Function<Kernels, float[]> convolve = kernels -> {
                        MemorySegment output = rig.memory.buffer("output", 4L * width);
                        kernels.delta(shape).convolution().run(output.address(), rows, taps);
                        return output.toArray(JAVA_FLOAT);
                    };
                    float[] expected = convolve.apply(Rig.REFERENCE);
                    // Each tap rounds a sum of at most twice their number, and SiLU adds a few roundings of that.
                    Floats.assertClose(
                            "output",
                            convolve.apply(rig.kernels),
                            i -> expected[i],
                            _ -> (shape.taps() + 8) * 2 * shape.taps() * UNIT);
                });
            }
        }
    }

    @EachSubject
    void theUpdateMatchesTheReferenceAndIsTheSameInAnyChunks(Subject subject) {
        int tokens = 5;
        try (Rig rig = new Rig(subject)) {
            for (DeltaShape shape : shapes()) {
                rig.check(shape, random -> {
                    // Keys no longer than 1 keep the matrix from growing.
                    float[] rows = Floats.of(
                            tokens * shape.headChannels(),
                            i -> random.nextFloat(-1, 1)
                                    / (i % shape.headChannels() < 2 * shape.keySize()
                                            ? Math.sqrt(shape.keySize())
                                            : 1));
                    float[] gates = Floats.of(2 * tokens, i -> i == 2 ? 0 : random.nextFloat(0.5f, 1));
                    float[] expected = run(rig, Rig.REFERENCE, shape, rows, gates, tokens);
                    float[] actual = run(rig, rig.kernels, shape, rows, gates, tokens);
                    Floats.assertClose(
                            "output", actual, i -> expected[i], _ -> 2.0 * tokens * (shape.keySize() + 4) * UNIT);
                    Floats.assertSameBits("token by token", run(rig, rig.kernels, shape, rows, gates, 1), actual);
                });
            }
        }
    }

    /** The last value head's results, beside the others' places, which stay NaN. */
    private static float[] run(
            Rig rig, Kernels kernels, DeltaShape shape, float[] values, float[] gateValues, int chunk) {
        int tokens = gateValues.length / 2;
        long strideBytes = RowFormat.F32.strideBytes(shape.valueWidth());
        long head = 4L * (shape.valueWidth() - shape.valueSize());
        long matrix =
                rig.memory.buffer("matrix", shape.matrixBytes()).fill((byte) 0).address();
        long rows = rig.memory.input("rows", values);
        long gates = rig.memory.input("gates", gateValues);
        MemorySegment output = rig.memory.buffer("output", tokens * strideBytes);
        for (long first = 0; first < tokens; first += chunk) {
            long row = rows + first * DeltaKernels.rowBytes(shape);
            kernels.delta(shape)
                    .update()
                    .run(
                            matrix,
                            chunk,
                            row,
                            row + 8L * shape.keySize() + head,
                            gates + first * DeltaKernels.GATE_BYTES,
                            output.address() + first * strideBytes + head);
        }
        return output.toArray(JAVA_FLOAT);
    }
}
