package dev.lungo.cpu.conformance;

import static dev.lungo.cpu.conformance.Floats.UNIT;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.reference.ReferenceMatrix;
import dev.lungo.cpu.reference.RowCodec;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** A weight, some tokens' inputs and their initial sums. */
final class ProductCase {
    enum Inputs {
        RANDOM,
        /** Every byte 127, 127 with either sign, or -127, by token: the sums that come closest to saturating. */
        SATURATED,
        /** Blocks that are zero, too small to quantise, tiny, or have one outlier. */
        UNEVEN,
        /** Random, but for one input of the second token. */
        ONE_NAN
    }

    enum Start {
        ZERO,
        BIAS,
        RESIDUAL
    }

    record Spec(
            ElementType type, int rows, int columns, int tokens, TestWeight.Fill fill, Inputs inputs, Start start) {}

    final TestWeight weight;
    final RowFormat format;

    private final Spec spec;
    private final GuardedMemory memory;
    private final Random random;
    private final MemorySegment encoded;
    private final float[][] initial;

    ProductCase(Spec spec, Rig rig, Random random) {
        this.spec = spec;
        this.random = random;
        memory = rig.memory;
        format = rig.kernels.inputFormat(spec.type());
        weight = TestWeight.of(spec.type(), spec.rows(), spec.columns(), spec.fill(), random);
        encoded = memory.buffer("all inputs", spec.tokens() * inputStrideBytes());
        for (int token = 0; token < spec.tokens(); token++) {
            Rig.REFERENCE
                    .encoder(format, spec.columns())
                    .run(encodedRow(token), memory.input("floats", inputs(token)), 0);
        }
        initial = switch (spec.start()) {
            case ZERO -> new float[1][spec.rows()];
            case BIAS -> Floats.gaussian(random, 1, spec.rows(), 1);
            case RESIDUAL -> Floats.gaussian(random, spec.tokens(), spec.rows(), 1);
        };
    }

    /** Loads the rows last to first, since no order is promised. */
    Matrix load(Matrix matrix) {
        memory.loadWeights(() -> {
            for (int row = (spec.rows() - 1) / Matrix.LOAD_ROWS * Matrix.LOAD_ROWS; row >= 0; row -= Matrix.LOAD_ROWS) {
                matrix.load(row, memory.buffer("staging", Matrix.LOAD_ROWS * weight.rowBytes()));
            }
        });
        return matrix;
    }

    /** The outputs of the tokens {@code [first, first + count)}, with the tasks run in a random order. */
    float[][] run(Matrix matrix, Product product, int first, int count) {
        long bytes = count * inputStrideBytes();
        long input =
                memory.input("inputs", bytes, to -> to.copyFrom(encoded.asSlice(first * inputStrideBytes(), bytes)));
        boolean residual = spec.start() == Start.RESIDUAL;
        long starts =
                memory.input("initial sums", residual ? Arrays.copyOfRange(initial, first, first + count) : initial);
        long strideBytes = RowFormat.F32.strideBytes(spec.rows());
        MemorySegment output = memory.buffer("outputs", count * strideBytes);
        MemorySegment scratch = memory.buffer("scratch", matrix.scratchBytes());
        List<Integer> tasks =
                new ArrayList<>(IntStream.range(0, product.tasks(count)).boxed().toList());
        Collections.shuffle(tasks, random);
        for (int task : tasks) {
            scratch.fill(GuardedMemory.POISON);
            product.run(task, count, input, starts, residual ? strideBytes : 0, output.address(), scratch.address());
        }
        return GuardedMemory.rows(output, spec.rows());
    }

    float[][] run(Matrix matrix) {
        return run(matrix, matrix.plans(spec.tokens(), 1).getFirst().bind(matrix), 0, spec.tokens());
    }

    void assertMatchesReference(float[][] actual) {
        float[][] expected = run(load(new ReferenceMatrix(weight, format, memory)));
        float[] magnitudes = weight.magnitudes();
        // A sum is rounded once per input, or twice per block of exact integers. Each term is rounded a few times too.
        int roundings = (spec.type().isQuantized() ? spec.columns() / 16 : spec.columns()) + 6;
        double underflow = (double) spec.columns() * Float.MIN_NORMAL;
        for (int token = 0; token < spec.tokens(); token++) {
            float[] wanted = expected[token];
            double[] sums = sums(token, magnitudes, Math::abs);
            Floats.assertClose(
                    "token " + token,
                    actual[token],
                    row -> wanted[row],
                    row -> roundings * UNIT * sums[row] + underflow);
        }
    }

    /** For each row, the sum of {@code term} over the token's initial value and its products with these weights. */
    double[] sums(int token, float[] weights, DoubleUnaryOperator term) {
        double[] x = new double[spec.columns()];
        Arrays.setAll(x, i -> RowCodec.decode(format, encodedRow(token), i));
        double[] sums = new double[spec.rows()];
        for (int row = 0; row < sums.length; row++) {
            sums[row] = term.applyAsDouble(initial[token % initial.length][row]);
            for (int i = 0; i < x.length; i++) {
                sums[row] += term.applyAsDouble(weights[row * x.length + i] * x[i]);
            }
        }
        return sums;
    }

    private float[] inputs(int token) {
        return Floats.of(spec.columns(), i -> switch (spec.inputs()) {
            case RANDOM -> random.nextGaussian();
            case ONE_NAN -> token == 1 && i == 40 ? Double.NaN : random.nextGaussian();
            case SATURATED -> token % 3 == 0 || (token % 3 == 1 && random.nextBoolean()) ? 127 : -127;
            case UNEVEN ->
                random.nextGaussian()
                        * switch ((token + i / RowFormat.BLOCK) % 4) {
                            case 0 -> 0;
                            case 1 -> 1e-33;
                            case 2 -> 1e-12;
                            default -> i % RowFormat.BLOCK == token ? 1e4 : 1;
                        };
        });
    }

    private long encodedRow(int token) {
        return encoded.address() + token * inputStrideBytes();
    }

    private long inputStrideBytes() {
        return format.strideBytes(spec.columns());
    }
}
