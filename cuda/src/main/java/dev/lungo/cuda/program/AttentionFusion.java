package dev.lungo.cuda.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.rows.HeadSteps;
import dev.lungo.cuda.weights.Packing;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spares launches around attention. A node that stores keys and values takes over the norms and rotations of the keys and
 * queries: it reads queries, keys, values and perhaps a rotary table, and gives the finished queries. Attention itself
 * writes the format that the next product reads.
 */
final class AttentionFusion {
    private final Map<Tensor, List<Node>> readers;
    private final Map<Tensor, Node> producers = new HashMap<>();
    private final Map<KvState, HeadSteps> steps = new HashMap<>();
    private final List<Node> nodes;

    AttentionFusion(Network network) {
        readers = network.readers();
        nodes = new ArrayList<>(network.nodes());
        nodes.forEach(node -> node.outputs().forEach(output -> producers.put(output, node)));
        Node store = null;
        for (Node node : network.nodes()) {
            if (node.op() instanceof Op.StoreKv) {
                store = node;
            } else if (node.op() instanceof Op.Attend attend) {
                if (store != null && store.op().equals(new Op.StoreKv(attend.state()))) {
                    fuse(store, node, attend.state());
                }
                store = null;
            }
        }
    }

    List<Node> nodes() {
        return nodes;
    }

    HeadSteps steps(KvState state) {
        return requireNonNull(steps.get(state));
    }

    private void fuse(Node store, Node attend, KvState state) {
        Tensor queries = attend.input();
        Tensor keys = store.input();
        List<Tensor> table = List.of();
        Rope rope = null;
        if (soleOp(queries) instanceof Op.Rotate rotate
                && rotate.equals(soleOp(keys))
                && rotate.headSize() == state.headSize()) {
            rope = rotate.rope();
            table = List.of(requireNonNull(producers.get(keys)).inputs().getLast());
            queries = absorb(queries);
            keys = absorb(keys);
        }
        if (soleOp(queries) instanceof Op.Norm ofQueries
                && soleOp(keys) instanceof Op.Norm ofKeys
                && isPlain(ofQueries, state)
                && isPlain(ofKeys, state)
                && ofQueries.epsilon() == ofKeys.epsilon()) {
            steps.put(state, new HeadSteps(ofQueries, ofKeys, rope));
            queries = absorb(queries);
            keys = absorb(keys);
        } else {
            steps.put(state, new HeadSteps(null, null, rope));
        }
        Tensor finished = new Tensor(queries.rows(), queries.width(), RowFormat.F32);
        List<Tensor> inputs = Stream.concat(
                        Stream.of(queries, keys, store.inputs().getLast()), table.stream())
                .toList();
        nodes.set(nodes.indexOf(store), new Node(store.name(), store.op(), inputs, List.of(finished)));
        nodes.set(
                nodes.indexOf(attend),
                new Node(attend.name(), attend.op(), List.of(finished), List.of(encoded(attend.output()))));
    }

    /** Attention writes no padding, so it can stand in for the encoding only of whole chunks. */
    private Tensor encoded(Tensor mixed) {
        List<Node> next = requireNonNull(readers.get(mixed));
        if (next.size() == 1 && next.getFirst().op() instanceof Op.Encode && mixed.width() % Packing.CHUNK == 0) {
            nodes.remove(next.getFirst());
            return next.getFirst().output();
        }
        return mixed;
    }

    /** The op that makes a tensor, if only one node reads it. */
    private @Nullable Op soleOp(Tensor tensor) {
        return requireNonNull(readers.get(tensor)).size() == 1
                ? requireNonNull(producers.get(tensor)).op()
                : null;
    }

    /** Removes the node that makes a tensor, and gives its input. */
    private Tensor absorb(Tensor tensor) {
        Node producer = requireNonNull(producers.get(tensor));
        nodes.remove(producer);
        return producer.input();
    }

    private static boolean isPlain(Op.Norm norm, KvState state) {
        return norm.kind() == Op.Norm.Kind.RMS
                && norm.bias() == null
                && norm.scale().columns() == state.headSize();
    }
}
