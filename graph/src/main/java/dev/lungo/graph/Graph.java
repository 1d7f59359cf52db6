package dev.lungo.graph;

import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The vocabulary in which a family writes its forward pass. A scope prefixes the names of weights and nodes. */
public final class Graph {
    private final WeightSource weights;
    private final String prefix;
    private final List<Node> nodes;
    private final List<KvState> states;
    private final Map<Rope, Value> rotaryTables;

    private Graph(
            WeightSource weights, String prefix, List<Node> nodes, List<KvState> states, Map<Rope, Value> tables) {
        this.weights = weights;
        this.prefix = prefix;
        this.nodes = nodes;
        this.states = states;
        this.rotaryTables = tables;
    }

    /** Records what {@code logits} builds. Reads the weights' shapes, but none of their data. */
    public static Network build(WeightSource weights, Function<Graph, Value> logits) {
        Graph graph = new Graph(weights, "", new ArrayList<>(), new ArrayList<>(), new HashMap<>());
        Tensor result = logits.apply(graph).tensor;
        graph.require(result.rows() == Rows.SAMPLED, "logits must be computed from sampledRows(), not %s", result);
        return new Network(graph.nodes, result, graph.states);
    }

    public Graph scope(String name) {
        return new Graph(weights, prefix + name + ".", nodes, states, rotaryTables);
    }

    /** The matrix {@code name.weight}, which must have this shape. */
    public Weight weight(String name, int rows, int columns) {
        Weight weight = optional(name + ".weight", rows, columns);
        if (weight == null) {
            throw weights.missing(prefix + name + ".weight");
        }
        return weight;
    }

    /** The table's row for each token. */
    public Value embedTokens(Weight table) {
        return node("token_embd", new Op.Lookup(table, Op.Lookup.Index.TOKEN), Rows.TOKENS, table.columns());
    }

    /** The table's row for each token's position. */
    public Value embedPositions(Weight table) {
        return node("position_embd", new Op.Lookup(table, Op.Lookup.Index.POSITION), Rows.TOKENS, table.columns());
    }

    /** Normalises each head of x on its own; a value that was not split is one head. */
    public Value rmsNorm(String name, Value x, float epsilon) {
        return norm(Op.Norm.Kind.RMS, name, x, epsilon);
    }

    public Value layerNorm(String name, Value x, float epsilon) {
        return norm(Op.Norm.Kind.LAYER, name, x, epsilon);
    }

    /** The product with {@code name.weight}, plus {@code name.bias} where the model has one. */
    public Value linear(String name, Value x, int outputs) {
        return project(name, x, weight(name, outputs, x.width()), optional(name + ".bias", 1, outputs));
    }

    /** A {@link #linear} layer whose output is seen as heads. */
    public Value heads(String name, Value x, int heads, int headSize) {
        require((long) heads * headSize <= Tensor.MAX_WIDTH, "%d heads of %d are too wide", heads, headSize);
        return linear(name, x, heads * headSize).splitHeads(headSize);
    }

    /** Attention with the usual scale, one over the root of the head size. */
    public Value attend(Value q, Value k, Value v, Mask mask) {
        return attend(q, k, v, mask, (float) (1 / Math.sqrt(q.headSize)));
    }

    /** Declares this layer's state, stores k and v in it, and lets each group of query heads attend to its KV head. */
    public Value attend(Value q, Value k, Value v, Mask mask, float scale) {
        require(
                Stream.of(q, k, v).allMatch(x -> x.headSize == q.headSize && x.tensor.rows() == Rows.TOKENS)
                        && k.width() == v.width()
                        && q.width() % k.width() == 0,
                "queries %s cannot attend to keys %s and values %s in heads of %d",
                q.tensor,
                k.tensor,
                v.tensor,
                q.headSize);
        KvState state = new KvState(states.size(), k.width() / k.headSize, k.headSize, mask);
        states.add(state);
        nodes.add(new Node(prefix + "store_kv", new Op.StoreKv(state), List.of(k.tensor, v.tensor), List.of()));
        return sameShape("attend", new Op.Attend(state, q.width() / q.headSize, scale), q);
    }

    Value project(String name, Value x, Weight weight, @Nullable Weight bias) {
        require(weight.columns() == x.width(), "%s does not fit %s", x.tensor, weight.name());
        return node(name, new Op.Project(List.of(new Op.Projection(weight, bias))), x.tensor.rows(), weight.rows(), x);
    }

    Value rotaryTable(Rope rope) {
        return rotaryTables.computeIfAbsent(
                rope, _ -> node("rotary_table", new Op.RotaryTable(rope), Rows.TOKENS, 2 * rope.rotatedElements()));
    }

    Value sameShape(String name, Op op, Value... inputs) {
        return node(name, op, inputs[0].tensor.rows(), inputs[0].width(), inputs)
                .splitHeads(inputs[0].headSize);
    }

    Value node(String name, Op op, Rows rows, int width, Value... inputs) {
        Tensor output = new Tensor(rows, width, RowFormat.F32);
        nodes.add(
                new Node(prefix + name, op, Stream.of(inputs).map(x -> x.tensor).toList(), List.of(output)));
        return new Value(this, output, width);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    void require(boolean holds, String problem, Object... details) {
        if (!holds) {
            String where = prefix.isEmpty() ? "the model" : prefix.substring(0, prefix.length() - 1);
            throw new IllegalArgumentException("In %s: %s.".formatted(where, problem.formatted(details)));
        }
    }

    private Value norm(Op.Norm.Kind kind, String name, Value x, float epsilon) {
        Weight scale = weight(name, 1, x.headSize);
        return sameShape(name, new Op.Norm(kind, scale, optional(name + ".bias", 1, x.headSize), epsilon), x);
    }

    private @Nullable Weight optional(String name, int rows, int columns) {
        Weight weight = weights.find(prefix + name);
        if (weight != null && (weight.rows() != rows || weight.columns() != columns)) {
            throw weights.misshapen(weight, rows, columns);
        }
        return weight;
    }
}
