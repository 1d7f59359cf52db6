package dev.lungo.graph;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Mixture;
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
import java.util.stream.IntStream;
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
        return required(name + ".weight", rows, columns);
    }

    /** A vector by its whole name. */
    public Weight vector(String name, int length) {
        return required(name, 1, length);
    }

    /** The table's row for each token. */
    public Value embedTokens(Weight table) {
        return node("token_embd", new Op.Lookup(table, Op.Lookup.Index.TOKEN), Rows.TOKENS, table.columns());
    }

    /** The table's row for each token's position. */
    public Value embedPositions(Weight table) {
        return node("position_embd", new Op.Lookup(table, Op.Lookup.Index.POSITION), Rows.TOKENS, table.columns());
    }

    /** The table's first row for the tokens of a text, and its second, if it has one, for those of a second text. */
    public Value embedSegments(Weight table) {
        return node("token_types", new Op.Lookup(table, Op.Lookup.Index.SEGMENT), Rows.TOKENS, table.columns());
    }

    /** Normalises each head of x on its own; a value that was not split is one head. */
    public Value rmsNorm(String name, Value x, float epsilon) {
        return norm(Op.Norm.Kind.RMS, name, x, epsilon);
    }

    /** The same with a scale of the family's choosing. */
    public Value rmsNorm(Weight scale, Value x, float epsilon) {
        return sameShape("norm", new Op.Norm(Op.Norm.Kind.RMS, scale, null, epsilon), x);
    }

    /** x times the one number {@code name.weight}. */
    public Value scale(String name, Value x) {
        return sameShape(name, new Op.Scale(weight(name, 1, 1)), x);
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

    /** Lets each group of query heads attend to its KV head. */
    public Value attend(Value q, Value k, Value v, Mask mask, float scale) {
        return attend(q, store(k, v, mask), scale, null);
    }

    /** Declares this layer's state, and stores k and v in it. */
    public KvState store(Value k, Value v, Mask mask) {
        require(
                Stream.of(k, v).allMatch(x -> x.headSize == k.headSize && x.tensor.rows() == Rows.TOKENS)
                        && k.width() == v.width(),
                "keys %s do not fit values %s in heads of %d",
                k.tensor,
                v.tensor,
                k.headSize);
        KvState state = new KvState(states.size(), k.width() / k.headSize, k.headSize, mask);
        states.add(state);
        nodes.add(new Node(prefix + "store_kv", new Op.StoreKv(state), List.of(k.tensor, v.tensor), List.of()));
        return state;
    }

    /** Attention over what this layer or an earlier one has stored. */
    public Value attend(Value q, KvState state, float scale, @Nullable Weight sinks) {
        int heads = q.width() / q.headSize;
        require(
                q.headSize == state.headSize() && q.tensor.rows() == Rows.TOKENS && heads % state.heads() == 0,
                "queries %s cannot attend to %d heads of size %d",
                q.tensor,
                state.heads(),
                state.headSize());
        return sameShape("attend", new Op.Attend(state, heads, scale, sinks, false), q);
    }

    /** As {@link Op.DeltaRule}, with state of its own. */
    public Value deltaRule(DeltaShape shape, Value q, Value k, Value v, Value strength, Value step) {
        Op op = new Op.DeltaRule(
                shape,
                weight("ssm_conv1d", shape.channels(), shape.taps()),
                vector("ssm_a", shape.valueHeads()),
                vector("ssm_dt.bias", shape.valueHeads()));
        return node("delta_rule", op, Rows.TOKENS, shape.valueWidth(), q, k, v, strength, step)
                .splitHeads(shape.valueSize());
    }

    /** As {@link Op.Experts}. An expert's weights are named as in {@code ffn_up_exps.7.weight}. */
    public Value experts(Value x, Value scores, Mixture mixture, Op.RowWise gating, @Nullable Weight gains) {
        require(scores.width() == mixture.experts(), "%s does not score %d experts", scores.tensor, mixture.experts());
        Op op = new Op.Experts(
                mixture,
                each("ffn_gate_exps", mixture, mixture.width(), x.width()),
                each("ffn_up_exps", mixture, mixture.width(), x.width()),
                gating,
                each("ffn_down_exps", mixture, x.width(), mixture.width()),
                gains);
        return sameShape("experts", op, x, scores);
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

    private List<Op.Projection> each(String name, Mixture mixture, int rows, int columns) {
        List<Op.Projection> all = IntStream.range(0, mixture.experts())
                .mapToObj(i -> new Op.Projection(
                        weight(name + "." + i, rows, columns), optional(name + "." + i + ".bias", 1, rows)))
                .toList();
        require(
                all.stream().map(one -> one.weight().type()).distinct().count() == 1,
                "the experts' %s differ in type",
                name);
        return all;
    }

    private Weight required(String name, int rows, int columns) {
        Weight weight = optional(name, rows, columns);
        if (weight == null) {
            throw weights.missing(prefix + name);
        }
        return weight;
    }

    private @Nullable Weight optional(String name, int rows, int columns) {
        Weight weight = weights.find(prefix + name);
        if (weight != null && (weight.rows() != rows || weight.columns() != columns)) {
            throw weights.misshapen(weight, rows, columns);
        }
        return weight;
    }
}
