package dev.lungo.graph.ir;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.weights.Weight;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A model's forward pass: nodes in an order that can be run, and the state that its layers keep between steps. */
public record Network(List<Node> nodes, Tensor logits, List<KvState> states) {
    public Network {
        nodes = List.copyOf(nodes);
        states = List.copyOf(states);
    }

    public Network withNodes(List<Node> rewritten) {
        return new Network(rewritten, logits, states);
    }

    /** The nodes that read each tensor, once per read. */
    public Map<Tensor, List<Node>> readers() {
        Map<Tensor, List<Node>> readers = new HashMap<>();
        for (Node node : nodes) {
            node.outputs().forEach(output -> readers.put(output, new ArrayList<>()));
            node.inputs().forEach(input -> requireNonNull(readers.get(input)).add(node));
        }
        return readers;
    }

    /** Every weight once, tied ones included. */
    public Set<Weight> weights() {
        Set<Weight> weights = new LinkedHashSet<>();
        nodes.forEach(node -> weights.addAll(node.op().weights()));
        return weights;
    }

    public List<DeltaShape> recurrences() {
        return nodes.stream()
                .flatMap(node -> node.op() instanceof Op.DeltaRule op ? Stream.of(op.shape()) : Stream.empty())
                .toList();
    }

    /** Whether a sequence must be in one step from its first token to its last. */
    public boolean readsWholeTexts() {
        return states.stream().anyMatch(state -> state.mask().looksAhead())
                || nodes.stream().anyMatch(node -> node.op() instanceof Op.Pool);
    }

    /** Token ids must be below this: the rows of the smallest table that they index. */
    public int vocabulary() {
        return smallestTable(Op.Lookup.Index.TOKEN);
    }

    /** Positions must be below this, which only learned position embeddings limit. */
    public int positionLimit() {
        return smallestTable(Op.Lookup.Index.POSITION);
    }

    private int smallestTable(Op.Lookup.Index wanted) {
        int rows = Integer.MAX_VALUE;
        for (Node node : nodes) {
            if (node.op() instanceof Op.Lookup(Weight table, Op.Lookup.Index index) && index == wanted) {
                rows = Math.min(rows, table.rows());
            } else if (node.op() instanceof Op.LookupShard shard && wanted == Op.Lookup.Index.TOKEN) {
                rows = Math.min(rows, shard.vocabulary());
            }
        }
        return rows;
    }
}
