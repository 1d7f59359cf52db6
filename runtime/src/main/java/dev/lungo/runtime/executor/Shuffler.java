package dev.lungo.runtime.executor;

import java.util.Arrays;
import java.util.Random;

/** Draws random orders that respect a graph. {@link Random}'s sequence is specified, so a seed holds on any JVM. */
final class Shuffler {
    private final Graph graph;
    private final Random random;

    Shuffler(Graph graph, long seed) {
        this.graph = graph;
        // Random's first draws are nearly the same for neighbouring seeds.
        random = new Random(Long.rotateLeft(seed * 0x9E37_79B9_7F4A_7C15L, 32));
    }

    /** The array holds the nodes already placed, then those that are ready. */
    synchronized void draw(int[] order) {
        int[] unmet = new int[order.length];
        Arrays.setAll(unmet, node -> graph.predecessors[node].length);
        int ready = 0;
        for (int node = 0; node < order.length; node++) {
            if (unmet[node] == 0) {
                order[ready++] = node;
            }
        }
        for (int placed = 0; placed < order.length; placed++) {
            int pick = placed + random.nextInt(ready - placed);
            int node = order[pick];
            order[pick] = order[placed];
            order[placed] = node;
            for (int edge : graph.successors[node]) {
                if (--unmet[Graph.node(edge)] == 0) {
                    order[ready++] = Graph.node(edge);
                }
            }
        }
    }
}
