package dev.lungo.graph.compile;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Tensor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Places every tensor and workspace in one allocation. A range is reused only by a node that already depends on all
 * its earlier users, so reuse never orders two branches that could have overlapped.
 */
public final class MemoryPlan {
    private static final int ALIGNMENT = 64;

    public record Range(long offset, long length) {
        public long end() {
            return offset + length;
        }
    }

    /** A range in use, and the indices of the nodes that touch it. */
    private record Tenancy(Range range, int[] users) {
        boolean endedBefore(BitSet ancestors) {
            for (int user : users) {
                if (!ancestors.get(user)) {
                    return false;
                }
            }
            return true;
        }
    }

    private final Map<Tensor, Range> tensors = new HashMap<>();
    private final List<Range> workspaces = new ArrayList<>();
    /** By rising offset. */
    private final List<Tenancy> tenancies = new ArrayList<>();

    private long bytes;

    /**
     * @param tensorBytes with the back end's own strides. If all sizes are multiples of a power of two, so are all offsets
     * @param workspaceBytes what each node, by its index, needs while it runs
     */
    public MemoryPlan(Network network, ToLongFunction<Tensor> tensorBytes, long[] workspaceBytes) {
        List<Node> nodes = network.nodes();
        List<BitSet> ancestors = ancestors(nodes);
        Map<Tensor, BitSet> users = users(network);
        for (int i = 0; i < nodes.size(); i++) {
            for (Tensor output : nodes.get(i).outputs()) {
                int[] outputUsers = requireNonNull(users.get(output)).stream().toArray();
                tensors.put(output, place(tensorBytes.applyAsLong(output), outputUsers, ancestors.get(i)));
            }
            workspaces.add(place(workspaceBytes[i], new int[] {i}, ancestors.get(i)));
        }
    }

    public long bytes() {
        return bytes;
    }

    public Range of(Tensor tensor) {
        return requireNonNull(tensors.get(tensor));
    }

    public Range workspace(int node) {
        return workspaces.get(node);
    }

    private Range place(long length, int[] users, BitSet ancestors) {
        if (length == 0) {
            return new Range(0, 0);
        }
        long offset = 0;
        for (Tenancy other : tenancies) {
            if (!other.endedBefore(ancestors) && other.range().offset() < offset + length) {
                offset = Math.max(offset, Math.ceilDiv(other.range().end(), ALIGNMENT) * ALIGNMENT);
            }
        }
        Range range = new Range(offset, length);
        // Whoever may follow this tenancy may also follow those that it covers.
        tenancies.removeIf(
                old -> old.range().offset() >= range.offset() && old.range().end() <= range.end());
        int index = 0;
        while (index < tenancies.size() && tenancies.get(index).range().offset() < offset) {
            index++;
        }
        tenancies.add(index, new Tenancy(range, users));
        bytes = Math.max(bytes, range.end());
        return range;
    }

    private static Map<Tensor, BitSet> users(Network network) {
        Map<Tensor, BitSet> users = new HashMap<>();
        List<Node> nodes = network.nodes();
        for (int i = 0; i < nodes.size(); i++) {
            for (List<Tensor> touched :
                    List.of(nodes.get(i).inputs(), nodes.get(i).outputs())) {
                for (Tensor tensor : touched) {
                    users.computeIfAbsent(tensor, _ -> new BitSet()).set(i);
                }
            }
        }
        // The caller reads the logits after every node.
        requireNonNull(users.get(network.logits())).set(nodes.size());
        return users;
    }

    /** For each node, all that it waits for, through tensors or through a layer's state. */
    private static List<BitSet> ancestors(List<Node> nodes) {
        List<BitSet> ancestors = new ArrayList<>();
        Map<Object, Integer> writers = new HashMap<>();
        for (Node node : nodes) {
            List<Object> read = new ArrayList<>(node.inputs());
            if (node.op() instanceof Op.Attend attend) {
                read.add(attend.state());
            }
            BitSet own = new BitSet();
            for (Object source : read) {
                int writer = requireNonNull(writers.get(source));
                own.set(writer);
                own.or(ancestors.get(writer));
            }
            node.outputs().forEach(output -> writers.put(output, ancestors.size()));
            if (node.op() instanceof Op.StoreKv store) {
                writers.put(store.state(), ancestors.size());
            }
            ancestors.add(own);
        }
        return ancestors;
    }
}
