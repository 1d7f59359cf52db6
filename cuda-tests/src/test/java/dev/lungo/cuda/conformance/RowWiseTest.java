package dev.lungo.cuda.conformance;

import static dev.lungo.cuda.conformance.Numbers.F32_UNIT;

import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each op against the CPU's reference kernel, which may itself be one unit off. */
class RowWiseTest {
    private static final int ROWS = 6;
    private static final float EPSILON = 0.01f;
    private static final float[] EXTREMES = {0, -0f, 1e15f, -1e15f, 1e-20f, -1e-20f, 9, -9, 20, -20, 87, -87, 104, -104
    };

    /** How far the two results for one element may be apart, given their row's inputs. */
    private interface Slack {
        double of(float[] x, float[] y, int i, double result);
    }

    private final Random random = new Random(1);
    private final List<TestWeight> weights = new ArrayList<>();

    @ParameterizedTest
    @CsvSource({"1, F32", "131, F32", "1027, F32", "3, BF16", "128, BF16", "1027, BF16"})
    void copiesSumsAndProductsAreExact(int width, RowFormat output) {
        check(width, output, _ -> (x, _) -> x, (_, _, _, _) -> 0);
        check(width, output, _ -> Value::add, (_, _, _, _) -> 0);
        check(width, output, _ -> Value::multiply, (_, _, _, _) -> 0);
    }

    @ParameterizedTest
    @CsvSource({"SILU, 131, F32", "SILU, 131, BF16", "GELU_TANH, 1027, F32", "GELU_TANH, 131, BF16"})
    void activationsHoldUpToTheirLimits(Activation activation, int width, RowFormat output) {
        UnaryOperator<Value> activate = activation == Activation.SILU ? Value::silu : Value::geluTanh;
        check(width, output, _ -> (x, _) -> activate.apply(x), (x, _, i, result) -> slack(activation, x[i], 1, result));
        check(
                width,
                output,
                _ -> (x, y) -> activate.apply(x).multiply(y),
                (x, y, i, result) -> slack(activation, x[i], y[i], result));
    }

    @ParameterizedTest
    @CsvSource({"1, 1, F32", "20, 3, F32", "1031, 1, F32", "9001, 1, F32", "20, 7, BF16", "1031, 1, BF16"})
    void normsKeepEachHeadApart(int size, int heads, RowFormat output) {
        float[] scale = Numbers.gaussians(size, 1, random);
        weights.add(TestWeight.of(size, scale).named("plain.weight"));
        weights.add(TestWeight.of(size, scale).named("biased.weight"));
        weights.add(TestWeight.of(size, Numbers.gaussians(size, 1, random)).named("biased.bias"));
        check(
                size * heads,
                output,
                g -> (x, _) -> g.rmsNorm("plain", x.splitHeads(size), EPSILON),
                normSlack(scale, false));
        check(
                size * heads,
                output,
                g -> (x, _) -> g.layerNorm("biased", x.splitHeads(size), EPSILON),
                normSlack(scale, true));
    }

    @ParameterizedTest
    @CsvSource({"HALVES, 22, 22, F32", "HALVES, 23, 10, BF16", "NEIGHBOURS, 23, 10, F32", "NEIGHBOURS, 160, 160, BF16"})
    void rotationTurnsEachPairByItsPosition(Rope.Pairing pairing, int headSize, int rotated, RowFormat output) {
        Rope rope = Numbers.rope(rotated, pairing);
        check(3 * headSize, output, _ -> (x, _) -> x.splitHeads(headSize).rotate(rope), (x, _, i, _) -> {
            int own = i % headSize;
            // A sine within two units, its magnitude, a product and a sum, and then the reference's own.
            return own >= rotated
                    ? 0
                    : 6 * F32_UNIT * rope.magnitude() * (Math.abs(x[i]) + Math.abs(x[i - own + rope.partner(own)]));
        });
    }

    @Test
    void positionsHaveATableOfTheirOwn() {
        TestWeight table = TestWeight.of(5, Numbers.gaussians(5 * 4096, 1, random));
        check(5, RowFormat.F32, g -> (x, _) -> x.add(g.embedPositions(table)), (_, _, _, _) -> 0);
    }

    /** The exponent is off by three units, which the exponential turns into a share of its result. It may overflow. */
    private static double slack(Activation activation, double x, double factor, double result) {
        double exponent = Math.min(100, Math.abs(x * (activation.linear() + activation.cubic() * x * x)));
        // The reference's 1 + tanh cancels, down to a double's last bit.
        double least = activation == Activation.GELU_TANH ? Math.ulp(1.0) : Float.MIN_NORMAL;
        return (3 * exponent + 6) * F32_UNIT * Math.abs(result) + Math.abs(x * factor) * least;
    }

    private static Slack normSlack(float[] scale, boolean centred) {
        int size = scale.length;
        // A thread's own elements, two rounds across lanes, the mean, a root within two units, and the products.
        double share = (16 + 10 + 6) * F32_UNIT;
        Map<List<?>, double[]> statistics = new HashMap<>();
        return (x, _, i, result) -> {
            double[] head = statistics.computeIfAbsent(List.of(x, i / size), _ -> {
                double[] values = Bounded.exactly(x, i - i % size, size).values();
                double mean = centred ? Arrays.stream(values).sum() / size : 0;
                double meanSlack =
                        centred ? share * Arrays.stream(values).map(Math::abs).sum() / size : 0;
                double variance =
                        Arrays.stream(values).map(v -> (v - mean) * (v - mean)).sum() / size;
                return new double[] {mean, meanSlack, Math.sqrt(variance + EPSILON)};
            });
            return (share * Math.abs(x[i] - head[0]) + head[1]) / head[2] * Math.abs(scale[i % size])
                    + 2 * F32_UNIT * Math.abs(result);
        };
    }

    private void check(int width, RowFormat output, Function<Graph, BinaryOperator<Value>> op, Slack slack) {
        float[] xs = rows(width);
        float[] ys = rows(width);
        Function<Graph, Value> result = g -> op.apply(g)
                .apply(g.embedTokens(TestWeight.of(width, xs)), g.embedTokens(TestWeight.of(width, ys)))
                .joinHeads();
        Network plain = Programs.network(weights, result.andThen(Value::sampledRows));
        Network tested = output == RowFormat.F32
                ? plain
                : Programs.network(
                        weights,
                        result.andThen(
                                y -> y.project(TestWeight.bfloatIdentity(width)).sampledRows()));
        StepLimits limits = new StepLimits(2 * ROWS, 2, 4096, 1);
        try (Program cpu = Programs.onCpu(plain, limits, KvType.F16);
                Program gpu = Programs.onGpu(tested, limits, KvType.F16)) {
            float[][] expected = step(cpu, width);
            float[][] actual = step(gpu, width);
            for (int row = 0; row < ROWS; row++) {
                float[] x = Arrays.copyOfRange(xs, row * width, (row + 1) * width);
                float[] y = Arrays.copyOfRange(ys, row * width, (row + 1) * width);
                Bounded bounds = Bounded.exactly(expected[row], 0, width);
                Arrays.setAll(bounds.slack(), i -> slack.of(x, y, i, bounds.values()[i]));
                (output == RowFormat.F32 ? bounds : throughProduct(bounds)).check(actual[row], 0, "row " + row);
            }
        }
    }

    /** Tensor cores may drop a subnormal. */
    private static Bounded throughProduct(Bounded row) {
        Bounded rounded = row.rounded(x -> Numbers.bfloat((float) x));
        Arrays.setAll(rounded.slack(), i -> Math.max(rounded.slack()[i], Float.MIN_NORMAL));
        return rounded;
    }

    /** Two sequences, one far into its context, each with a row that is not sampled. Row n is that of token n. */
    private static float[][] step(Program program, int width) {
        int[] pages = new int[StepLimits.pagesFor(4096)];
        int[] far =
                IntStream.range(0, 4096).map(i -> Math.max(0, i - 4096 + ROWS)).toArray();
        program.step().add(new int[] {5, 0, 1}, 0, 3, pages, 2);
        program.step().add(far, 4096 - (ROWS - 1), ROWS - 1, pages, ROWS - 2);
        program.run();
        return Programs.logits(program, width);
    }

    /** Ordinary, far from zero, tiny, huge, zero, and a mixture of extremes. */
    private float[] rows(int width) {
        float[] values = Numbers.gaussians(ROWS * width, 3, random);
        for (int i = 0; i < width; i++) {
            values[width + i] += 1000;
            values[2 * width + i] *= 1e-20f;
            values[3 * width + i] *= 1e14f;
            values[4 * width + i] = 0;
            values[5 * width + i] = EXTREMES[random.nextInt(EXTREMES.length)];
        }
        return values;
    }
}
