package dev.lungo.runtime.executor;

import dev.lungo.runtime.executor.internal.ReadyQueue;
import dev.lungo.runtime.recording.ThunkLabel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A list of thunks with everything decided ahead of its runs, laid out in arrays by node for the frames to read. */
final class Program {
    static final int NO_FOLLOWER = -1;

    /** About four seconds. Sums of such costs cannot overflow, and no decision turns on more. */
    static final long MAX_COST_NANOS = 1L << 32;

    private static final long ASSUMED_COST_NANOS = 1_000;

    final List<Thunk> thunks;
    final ExecutorOptions options;
    final Graph graph;
    /** What a frame executes: the thunk, or a debugging wrapper around it. */
    final Thunk[] actions;
    /** The lists inside each control thunk; empty for other thunks. */
    final Program[][] nested;

    /** Asked for once, so that recording a thunk calls none of its code. */
    final ThunkLabel[] labels;

    final boolean[] mayBlock;
    final boolean[] foreign;
    final int[] sources;
    /** The cheap node that depends on this one alone and is its only successor. It runs next without being queued. */
    final int[] follower;
    /** The cost of a node and its followers. */
    final long[] chainCost;

    final boolean byCost;
    final boolean sequential;
    final @Nullable Shuffler shuffler;

    private final long[] pathCost;

    Program(List<Thunk> thunks, ExecutorOptions options) {
        this.thunks = thunks;
        this.options = options;
        graph = new Graph(thunks);
        int size = thunks.size();
        actions = new Thunk[size];
        nested = new Program[size][];
        labels = thunks.stream()
                .map(thunk -> new ThunkLabel(thunk.name(), thunk.kind()))
                .toArray(ThunkLabel[]::new);
        mayBlock = new boolean[size];
        foreign = new boolean[size];
        long[] cost = new long[size];
        boolean anyEstimate = false;
        for (int node = 0; node < size; node++) {
            Thunk thunk = thunks.get(node);
            actions[node] = wrapped(thunk, options);
            nested[node] = thunk instanceof ControlThunk control ? control.compile(options) : new Program[0];
            mayBlock[node] = thunk.mayBlock();
            foreign[node] = thunk.completesOnForeignThread();
            anyEstimate |= thunk.costNanos() >= 0;
            cost[node] = costOf(thunk);
        }
        sources = IntStream.range(0, size)
                .filter(node -> graph.predecessors[node].length == 0)
                .toArray();
        follower = new int[size];
        chainCost = new long[size];
        pathCost = new long[size];
        followPaths(cost);
        byCost = anyEstimate && options.splitting() == ExecutorOptions.Splitting.COST;
        sequential = options.sequential() || graph.isChain() || (byCost ? overlapIsWorthless(cost) : isShortOrSmall());
        shuffler = options.shuffleSeed().isPresent()
                ? new Shuffler(graph, options.shuffleSeed().getAsLong())
                : null;
    }

    static long costOf(Thunk thunk) {
        long estimate = thunk.costNanos();
        return estimate < 0 ? ASSUMED_COST_NANOS : Math.min(estimate, MAX_COST_NANOS);
    }

    int size() {
        return actions.length;
    }

    Frame newFrame() {
        return sequential ? new SequentialFrame(this) : new ConcurrentFrame(this);
    }

    ReadyQueue newQueue() {
        return new ReadyQueue(options.queue(), priorities(), chainCost);
    }

    void dump(String indent, StringBuilder text) {
        text.append("%s%d thunks, %s\n".formatted(indent, size(), sequential ? "sequential" : "concurrent"));
        for (int node = 0; node < size(); node++) {
            List<String> after = new ArrayList<>();
            for (int edge : graph.predecessors[node]) {
                after.add(Graph.node(edge) + (Graph.isScheduling(edge) ? " started" : ""));
            }
            Thunk thunk = thunks.get(node);
            text.append("%s#%d %s (%s) after %s priority %d%s%s\n"
                    .formatted(
                            indent,
                            node,
                            thunk.name(),
                            thunk.kind(),
                            after,
                            priorities()[node],
                            after.isEmpty() ? " source" : "",
                            graph.successors[node].length == 0 ? " sink" : ""));
            for (Program inner : nested[node]) {
                inner.dump(indent + "    ", text);
            }
        }
    }

    private long[] priorities() {
        return options.queue() == ExecutorOptions.Queue.CRITICAL_PATH ? pathCost : graph.reach;
    }

    private static Thunk wrapped(Thunk thunk, ExecutorOptions options) {
        if (thunk instanceof ControlThunk) {
            return thunk; // Its lists inherit the options and wrap their own thunks.
        }
        Thunk checked = options.checking() ? new CheckedThunk(thunk) : thunk;
        return options.blockingDebug() ? new AwaitedThunk(checked) : checked;
    }

    private void followPaths(long[] cost) {
        for (int node = size() - 1; node >= 0; node--) {
            int[] edges = graph.successors[node];
            int next = edges.length == 1 ? Graph.node(edges[0]) : NO_FOLLOWER;
            boolean follows = next != NO_FOLLOWER
                    && graph.predecessors[next].length == 1
                    && !mayBlock[next]
                    && cost[next] < options.handOffNanos();
            follower[node] = follows ? next : NO_FOLLOWER;
            chainCost[node] = cost[node] + (follows ? chainCost[next] : 0);
            for (int edge : edges) {
                pathCost[node] = Math.max(pathCost[node], pathCost[Graph.node(edge)]);
            }
            pathCost[node] += cost[node];
        }
    }

    /** Overlap can save at most the work that lies off the costliest path, unless a thunk blocks. */
    private boolean overlapIsWorthless(long[] cost) {
        long total = 0;
        long costliestPath = 0;
        for (int node = 0; node < size(); node++) {
            if (mayBlock[node]) {
                return false;
            }
            total += cost[node];
            costliestPath = Math.max(costliestPath, pathCost[node]);
        }
        return total - costliestPath < options.handOffNanos();
    }

    private boolean isShortOrSmall() {
        return size() <= options.shortListThunks()
                || thunks.stream()
                        .flatMap(thunk -> thunk.bufferUses().stream())
                        .allMatch(use -> use.length() <= options.smallBufferBytes());
    }
}
