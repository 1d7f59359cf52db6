package dev.lungo.cuda.conformance;

import static dev.lungo.cuda.conformance.Numbers.F32_UNIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.graph.Value;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One product as a network, and its sums in double precision. */
final class ProductCase {
    enum Added {
        NOTHING,
        BIAS,
        RESIDUAL
    }

    /** A prime, so that no tile of tokens repeats another. */
    private static final int VOCABULARY = 67;

    private final TestWeight weight;
    private final float[] weights;
    private final float[] magnitudes;
    private final float[] inputs;
    /** One row for a bias, and one for each token id for a residual. */
    private final float[] added;

    private final Network network;
    private final Map<List<?>, Bounded> expected = new HashMap<>();
    /** Every step has other tokens than the last, so an output that a plan leaves unwritten is wrong. */
    private int steps;

    private ProductCase(TestWeight weight, TestWeight inputs, float[] added, Network network) {
        this.weight = weight;
        this.inputs = BlockDecoder.decode(inputs);
        this.added = added;
        this.network = network;
        weights = BlockDecoder.decode(weight);
        magnitudes = weight.magnitudes();
    }

    static ProductCase of(TestWeight weight, Added kind) {
        return among(List.of(weight), List.of(kind), 0);
    }

    /** Products of one input, of which the network gives one. */
    static ProductCase among(List<TestWeight> siblings, List<Added> kinds, int given) {
        Random random = new Random(given);
        TestWeight inputs = inputs(siblings.getFirst().columns(), random);
        List<TestWeight> all = new ArrayList<>();
        List<float[]> addends = new ArrayList<>();
        for (int i = 0; i < siblings.size(); i++) {
            int rows = siblings.get(i).rows();
            boolean isResidual = kinds.get(i) == Added.RESIDUAL;
            float[] addend = Numbers.gaussians(
                    isResidual ? VOCABULARY * rows : rows, kinds.get(i) == Added.NOTHING ? 0 : 1, random);
            addends.add(addend);
            all.add(siblings.get(i).named(i + ".weight"));
            if (kinds.get(i) != Added.NOTHING) {
                all.add(TestWeight.of(rows, addend).named(i + (isResidual ? ".residual.weight" : ".bias")));
            }
        }
        Network network = Programs.network(all, g -> {
            Value x = g.embedTokens(inputs);
            List<Value> outputs = new ArrayList<>();
            for (int i = 0; i < siblings.size(); i++) {
                int rows = siblings.get(i).rows();
                Value y = g.linear(Integer.toString(i), x, rows);
                boolean isResidual = kinds.get(i) == Added.RESIDUAL;
                outputs.add(
                        isResidual
                                ? g.embedTokens(g.weight(i + ".residual", VOCABULARY, rows))
                                        .add(y)
                                : y);
            }
            return outputs.get(given).sampledRows();
        });
        return new ProductCase(siblings.get(given), inputs, addends.get(given), network);
    }

    /** The table's own rows are the inputs. */
    static ProductCase tied(TestWeight table) {
        Network network = Programs.network(
                List.of(), g -> g.embedTokens(table).sampledRows().project(table));
        return new ProductCase(table, table, new float[table.rows()], network);
    }

    Network network() {
        return network;
    }

    /** Checks whichever plan the program takes, which must be one that rounds no weight. */
    void checkStep(Program program, int tokens) {
        int[] ids = nextIds(tokens);
        float[][] actual = Programs.run(program, ids, weight.rows());
        for (int token = 0; token < tokens; token++) {
            sums(ids[token], false).check(actual[token], 0, "token " + token);
        }
    }

    /** Checks every plan for this many tokens, and gives their tags. */
    List<String> checkEveryPlan(int tokens) {
        return check(tokens, tags -> tags);
    }

    /** Checks the first plan of each of these kinds, which must exist. */
    void checkFirstPlans(int tokens, String... kinds) {
        check(
                tokens,
                tags -> Stream.of(kinds)
                        .map(kind -> tags.stream()
                                .filter(tag -> tag.startsWith(kind))
                                .findFirst()
                                .orElseThrow(() -> new AssertionError("No " + kind + " among " + tags)))
                        .toList());
    }

    private List<String> check(int tokens, UnaryOperator<List<String>> choose) {
        try (Program program = Programs.onGpu(network, Programs.oneSequenceOf(tokens), KvType.F16)) {
            Programs.run(program, nextIds(tokens), weight.rows());
            List<Planner.Search<?>> searches =
                    Programs.searches(program, key -> key.family().equals("product.cuda." + weight.type()));
            assertThat(searches).hasSize(1);
            List<String> tags = choose.apply(Programs.tags(searches.getFirst()));
            List<String> refused = new ArrayList<>();
            for (String tag : tags) {
                if (!checkPlan(program, searches.getFirst(), tag, tokens)) {
                    refused.add(tag);
                }
            }
            // The library offers algorithms for a bucket of tokens, and may refuse one for another count.
            assertThat(refused).as("plans that failed to run").allMatch(ProductCase::isLibrary);
            if (!refused.isEmpty()) {
                assertThat(tags)
                        .as("some cuBLASLt plan runs")
                        .anyMatch(tag -> isLibrary(tag) && !refused.contains(tag));
            }
            return tags;
        }
    }

    private boolean checkPlan(Program program, Planner.Search<?> search, String tag, int tokens) {
        // A lone token is sparse in one step and dense in the next.
        for (int round = 0; round < (tokens == 1 ? 2 : 1); round++) {
            int[] ids = nextIds(tokens);
            float[][] actual = Programs.under(search, tag, () -> Programs.run(program, ids, weight.rows()));
            if (actual == null) {
                return false;
            }
            boolean rounded = isLibrary(tag) && weight.type() != ElementType.F32;
            for (int token = 0; token < tokens; token++) {
                int id = ids[token];
                expected.computeIfAbsent(List.of(id, rounded), _ -> sums(id, rounded))
                        .check(
                                actual[token],
                                0,
                                "%s of %s, token %d of %d".formatted(tag, search.key(), token, tokens));
            }
        }
        return true;
    }

    private int[] nextIds(int tokens) {
        int first = steps++;
        return IntStream.range(0, tokens).map(i -> (first + i) % VOCABULARY).toArray();
    }

    private Bounded sums(int id, boolean roundedWeights) {
        int columns = weight.columns();
        int[] used = IntStream.range(0, columns)
                .filter(column -> inputs[id * columns + column] != 0)
                .toArray();
        Bounded sums = new Bounded(weight.rows());
        for (int row = 0; row < weight.rows(); row++) {
            double sum = added[(id * weight.rows() + row) % added.length];
            double absolute = Math.abs(sum);
            for (int column : used) {
                float input = inputs[id * columns + column];
                double x = weight.type() == ElementType.F32 ? input : Numbers.bfloat(input);
                float w = weights[row * columns + column];
                sum += x * (roundedWeights ? Numbers.bfloat(w) : w);
                absolute += Math.abs(x) * magnitudes[row * columns + column];
            }
            sums.values()[row] = sum;
            // Tensor cores may drop terms that are subnormal, or whose weights are.
            sums.slack()[row] = roundings(used.length) * F32_UNIT * absolute + 8.0 * used.length * Float.MIN_NORMAL;
        }
        return sums;
    }

    /**
     * A sum of n terms, in any order, is off by at most n units of their absolute sum, and an F16 weight makes two terms.
     * Zeros cost nothing, but a term among zeros can cost two units, as its instruction also truncates the running sum.
     * The last 16 join the warps or splits, and add the bias.
     */
    private int roundings(int nonzeroInputs) {
        return (weight.type() == ElementType.F16 ? 2 : 1) * Math.min(2 * nonzeroInputs, weight.columns()) + 16;
    }

    /**
     * Even rows are dense. Odd rows have every 33rd input, and between them every column: their sums are short enough
     * for the bound to show one code that is off by one.
     */
    private static TestWeight inputs(int columns, Random random) {
        float[] values = Numbers.gaussians(VOCABULARY * columns, 1, random);
        for (int i = 0; i < values.length; i++) {
            int id = i / columns;
            if (id % 2 == 1 && i % columns % (VOCABULARY / 2) != id / 2) {
                values[i] = 0;
            }
        }
        return TestWeight.of(columns, values);
    }

    private static boolean isLibrary(String tag) {
        return tag.startsWith("cublaslt");
    }
}
