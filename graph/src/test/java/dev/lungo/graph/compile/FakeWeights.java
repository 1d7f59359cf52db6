package dev.lungo.graph.compile;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Weights without data, made up from their names: square matrices, Q4_0 unless the name holds "float", and vectors for
 * norms. Only names that hold "biased" have a bias.
 */
final class FakeWeights implements WeightSource {
    static final int WIDTH = 64;

    private record Shape(String name, ElementType type, int rows, int columns) implements Weight {
        @Override
        public void read(int firstRow, int rowCount, MemorySegment into) {
            throw new AssertionError("Compiling read the data of " + name);
        }
    }

    private final Map<String, Weight> weights = new HashMap<>();

    /** Builds a network from the embedded tokens. */
    static Network network(BiFunction<Graph, Value, Value> logits) {
        return Graph.build(new FakeWeights(), g -> logits.apply(g, g.embedTokens(g.weight("table", WIDTH, WIDTH))));
    }

    static RowFormat inputFormat(ElementType type) {
        return type.isQuantized() ? RowFormat.Q8 : RowFormat.PADDED_F32;
    }

    @Override
    public @Nullable Weight find(String name) {
        boolean bias = name.endsWith(".bias");
        if (bias && !name.contains("biased")) {
            return null;
        }
        boolean vector = bias || name.contains("norm");
        ElementType type = vector || name.contains("float") ? ElementType.F32 : ElementType.Q4_0;
        return weights.computeIfAbsent(name, _ -> new Shape(name, type, vector ? 1 : WIDTH, WIDTH));
    }

    @Override
    public RuntimeException missing(String name) {
        return new IllegalStateException("No " + name);
    }

    @Override
    public RuntimeException misshapen(Weight weight, int expectedRows, int expectedColumns) {
        return new IllegalStateException(weight + " is not " + expectedRows + " x " + expectedColumns);
    }
}
