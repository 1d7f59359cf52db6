package dev.lungo.runtime.executor;

import dev.lungo.runtime.executor.internal.ReadyQueue;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * Runs thunks as their dependencies are met. Each thread works through a private queue, a strand, and gives half of
 * it away when that pays. Every ready node is in some strand, so the pass has ended when no strand is live and no
 * thunk is pending; by then no thread still touches the frame.
 */
final class ConcurrentFrame extends Frame {
    private static final int INTS_PER_CACHE_LINE = 16;

    /** For each node with several predecessors, its place in {@link #unmet}. Others need no counter and have 0. */
    private final int[] counterOf;

    private final AtomicIntegerArray unmet;
    /** Live strands and pending thunks. */
    private final AtomicInteger live = new AtomicInteger();

    private final Strand first;
    private final ArrayDeque<Strand> spare = new ArrayDeque<>();

    ConcurrentFrame(Program program) {
        super(program);
        int[][] predecessors = program.graph.predecessors;
        counterOf = new int[program.size()];
        int counters = 0;
        for (int node = 0; node < counterOf.length; node++) {
            counterOf[node] = predecessors[node].length > 1 ? Math.multiplyExact(++counters, INTS_PER_CACHE_LINE) : 0;
        }
        unmet = new AtomicIntegerArray((counters + 1) * INTS_PER_CACHE_LINE);
        for (int node = 0; node < counterOf.length; node++) {
            unmet.setPlain(counterOf[node], predecessors[node].length);
        }
        first = new Strand();
    }

    @Override
    boolean begin() {
        live.setPlain(1);
        for (int source : program.sources) {
            first.queue.push(source);
        }
        drain(first.queue);
        return live.decrementAndGet() == 0;
    }

    /** The new strand inherits the pending thunk's worker slot and its count in {@link #live}. */
    @Override
    void resume(int node) {
        Strand strand = spareStrand();
        release(node, false, true, strand.queue);
        if (program.foreign[node]) {
            run().handOff(strand);
        } else {
            strand.work();
        }
    }

    private void drain(ReadyQueue queue) {
        RunContext context = context();
        Run run = context.run();
        RunListener listener = run.options().listener();
        boolean hasRunner = run.runner() != null;
        long span = listener == null ? 0 : listener.workerStarted(run.id(), run.device());
        Span recorded = Profiler.global().operation(WORKER_SPAN);
        while (!queue.isEmpty()) {
            int node = queue.pop();
            if (hasRunner && !queue.isEmpty() && run.failure() == null) {
                while (isWorthSharing(node, queue, run) && run.tryTakeWorker()) {
                    Strand half = spareStrand();
                    queue.popHalfInto(half.queue);
                    fork(half, run);
                }
                if (program.mayBlock[node] && !queue.isEmpty()) {
                    Strand alone = spareStrand();
                    alone.queue.push(node);
                    run.takeWorker();
                    fork(alone, run);
                    continue;
                }
            }
            runChain(node, queue, context, run, listener);
        }
        recorded.close();
        if (listener != null) {
            listener.workerEnded(span);
        }
    }

    private void runChain(int head, ReadyQueue queue, RunContext context, Run run, @Nullable RunListener listener) {
        int node = head;
        Completion pending;
        while ((pending = call(node, context, run, listener)) == null
                && program.follower[node] != Program.NO_FOLLOWER) {
            node = program.follower[node];
        }
        release(node, true, pending == null || !suspend(node, pending, run), queue);
    }

    /** Returns false if the thunk has ended after all. */
    private boolean suspend(int node, Completion pending, Run run) {
        live.incrementAndGet();
        run.takeWorker();
        if (resumeAfter(node, pending)) {
            return true;
        }
        run.releaseWorker();
        live.decrementAndGet();
        return false;
    }

    /** By cost, both sides must be left with enough: handing over one's only heavy thunk gains nothing. */
    private boolean isWorthSharing(int node, ReadyQueue queue, Run run) {
        if (!program.byCost) {
            return queue.size() > run.options().splitThreshold();
        }
        long enough = program.options.handOffNanos();
        return program.chainCost[node] >= enough
                ? !queue.isEmpty() && queue.cost() >= enough
                : queue.size() > 1 && queue.cost() / 2 >= enough;
    }

    private void fork(Strand strand, Run run) {
        live.incrementAndGet();
        run.handOff(strand);
    }

    private void release(int node, boolean schedulingEdges, boolean executionEdges, ReadyQueue queue) {
        for (int edge : program.graph.successors[node]) {
            if (Graph.isScheduling(edge) ? schedulingEdges : executionEdges) {
                int successor = Graph.node(edge);
                int counter = counterOf[successor];
                if (counter == 0) {
                    queue.push(successor);
                } else if (unmet.decrementAndGet(counter) == 0) {
                    // Every pass releases every edge, even when aborted, so a counter can be wound up right away.
                    unmet.setPlain(counter, program.graph.predecessors[successor].length);
                    queue.push(successor);
                }
            }
        }
    }

    private Strand spareStrand() {
        Strand strand;
        synchronized (spare) {
            strand = spare.pollLast();
        }
        return strand != null ? strand : new Strand();
    }

    private final class Strand extends Run.Task {
        final ReadyQueue queue = program.newQueue();

        @Override
        Run owner() {
            return ConcurrentFrame.this.run();
        }

        @Override
        void work() {
            if (!queue.isEmpty()) {
                drain(queue);
            }
            owner().releaseWorker();
            synchronized (spare) {
                spare.addLast(this);
            }
            if (live.decrementAndGet() == 0) {
                finished.complete();
            }
        }
    }
}
