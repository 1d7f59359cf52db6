package dev.lungo.cuda.program;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What each thunk put into a captured graph, so that a trace can tell whose a replayed kernel is. */
final class GraphIndex {
    private final int[] firstNodes;
    private final int[] endNodes;
    private final @Nullable String[] plans;
    private int nodes;

    GraphIndex(int thunks) {
        firstNodes = new int[thunks];
        endNodes = new int[thunks];
        plans = new String[thunks];
    }

    /** @param nodesSoFar in the graph after the thunk's work, or 0 if the driver does not say */
    void add(int thunk, int nodesSoFar, @Nullable String plan) {
        firstNodes[thunk] = nodes;
        nodes = Math.max(nodes, nodesSoFar);
        endNodes[thunk] = nodes;
        plans[thunk] = plan;
    }

    int nodes() {
        return nodes;
    }

    @Nullable
    String plan(int thunk) {
        return plans[thunk];
    }

    void mark(int thunk, int[] byNode, int value) {
        Arrays.fill(byNode, firstNodes[thunk], endNodes[thunk], value);
    }
}
