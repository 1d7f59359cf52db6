package dev.lungo.runtime.executor;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The reduced dependency graph of a list of thunks. An edge is one int: the node at its other end, and in the lowest
 * bit whether it is a scheduling edge. Edge lists ascend by node. Nothing changes after construction.
 */
final class Graph {
    static final int MAX_NODES = 1 << 30;

    final int[][] successors;
    final int[][] predecessors;
    /** How many other nodes can be reached from each. */
    final long[] reach;

    Graph(List<Thunk> thunks) {
        if (thunks.size() > MAX_NODES) {
            throw new IllegalArgumentException("A list of %d thunks is too long. Split it into calls of at most %d."
                    .formatted(thunks.size(), MAX_NODES));
        }
        int[][] candidates = candidatePredecessors(thunks);
        successors = reversed(candidates);
        reach = new long[thunks.size()];
        reduce(candidates);
        predecessors = reversed(successors);
    }

    static int node(int edge) {
        return edge >>> 1;
    }

    static boolean isScheduling(int edge) {
        return (edge & 1) != 0;
    }

    private static int edge(int node, boolean scheduling) {
        return node << 1 | (scheduling ? 1 : 0);
    }

    int size() {
        return successors.length;
    }

    /** Whether every node has an edge from the one just before it. */
    boolean isChain() {
        for (int node = 0; node + 1 < size(); node++) {
            if (successors[node].length == 0 || node(successors[node][0]) != node + 1) {
                return false;
            }
        }
        return true;
    }

    private static int[][] candidatePredecessors(List<Thunk> thunks) {
        int[][] edges = new int[thunks.size()][];
        Conflicts conflicts = new Conflicts();
        BitSet finished = new BitSet();
        BitSet any = new BitSet();
        for (int node = 0; node < edges.length; node++) {
            finished.clear();
            any.clear();
            conflicts.add(node, thunks.get(node), finished, any);
            any.or(finished);
            edges[node] = new int[any.cardinality()];
            int count = 0;
            for (int earlier = any.nextSetBit(0); earlier >= 0; earlier = any.nextSetBit(earlier + 1)) {
                // A pending control thunk may have collectives still to issue, so having started it orders nothing.
                boolean scheduling = !finished.get(earlier) && !(thunks.get(earlier) instanceof ControlThunk);
                edges[node][count++] = edge(earlier, scheduling);
            }
        }
        return edges;
    }

    private static int[][] reversed(int[][] edges) {
        int[] counts = new int[edges.length];
        for (int[] list : edges) {
            for (int edge : list) {
                counts[node(edge)]++;
            }
        }
        int[][] reversed = new int[edges.length][];
        for (int node = 0; node < edges.length; node++) {
            reversed[node] = new int[counts[node]];
            counts[node] = 0;
        }
        for (int node = 0; node < edges.length; node++) {
            for (int edge : edges[node]) {
                reversed[node(edge)][counts[node(edge)]++] = edge(node, isScheduling(edge));
            }
        }
        return reversed;
    }

    /**
     * Drops each edge for which another path exists whose first edge is at least as strong. Sets count nodes from the
     * end of the list, which keeps them short, and are dropped after their last use.
     */
    private void reduce(int[][] candidatePredecessors) {
        int last = size() - 1;
        @Nullable BitSet[] reachable = new BitSet[size()];
        BitSet afterFinish = new BitSet();
        for (int node = last; node >= 0; node--) {
            BitSet afterStart = new BitSet();
            afterFinish.clear();
            int[] edges = successors[node];
            int kept = 0;
            for (int edge : edges) {
                int target = node(edge);
                if (!(isScheduling(edge) ? afterStart : afterFinish).get(last - target)) {
                    edges[kept++] = edge;
                    BitSet beyond = Objects.requireNonNull(reachable[target]);
                    afterStart.or(beyond);
                    afterStart.set(last - target);
                    if (!isScheduling(edge)) {
                        afterFinish.or(beyond);
                    }
                }
                if (node(candidatePredecessors[target][0]) == node) {
                    reachable[target] = null;
                }
            }
            successors[node] = Arrays.copyOf(edges, kept);
            reach[node] = afterStart.cardinality();
            reachable[node] = candidatePredecessors[node].length > 0 ? afterStart : null;
        }
    }
}
