package dev.lungo.runtime.executor;

import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.util.Arrays;

/**
 * Starts thunks one by one, with no counters and no queue. It moves past a pending thunk, and stops only at the first
 * thunk that needs an unfinished one. Checking direct predecessors is enough, as each of them passed the same check.
 *
 * <p>One thread drives at a time. The lock, taken only once a thunk has been pending, passes that role on.
 */
final class SequentialFrame extends Frame {
    private final int[] order;
    private final boolean[] inFlight;
    private final Run.Task continuation = new Run.Task() {
        @Override
        Run owner() {
            return SequentialFrame.this.run();
        }

        @Override
        void work() {
            driveOn();
        }
    };

    private int inFlightCount;
    private int stoppedAt;
    private boolean stopped;

    SequentialFrame(Program program) {
        super(program);
        order = new int[program.size()];
        Arrays.setAll(order, position -> position);
        inFlight = new boolean[program.size()];
    }

    @Override
    boolean begin() {
        if (program.shuffler != null) {
            program.shuffler.draw(order);
        }
        return drive(0, false);
    }

    @Override
    void resume(int node) {
        synchronized (this) {
            land(node);
            if (!stopped || !canGoOnAt(stoppedAt)) {
                return;
            }
            stopped = false;
        }
        if (program.foreign[node]) {
            run().handOff(continuation);
        } else {
            driveOn();
        }
    }

    private void driveOn() {
        if (drive(stoppedAt, true)) {
            finished.complete();
        }
    }

    /** Returns whether the pass has ended. If not, the thread that ends the awaited thunk drives on. */
    private boolean drive(int from, boolean anyPending) {
        RunContext context = context();
        Run run = context.run();
        RunListener listener = run.options().listener();
        int position = from;
        while (true) {
            long span = listener == null ? 0 : listener.workerStarted(run.id(), run.device());
            Span recorded = Profiler.global().operation(WORKER_SPAN);
            for (; position < order.length && (!anyPending || canGoOnAt(position)); position++) {
                int node = order[position];
                Completion pending = call(node, context, run, listener);
                if (pending != null) {
                    anyPending = true;
                    takeOff(node);
                    if (!resumeAfter(node, pending)) {
                        land(node);
                    }
                }
            }
            recorded.close();
            if (listener != null) {
                listener.workerEnded(span);
            }
            if (anyPending && stopUnlessFreeAt(position)) {
                return false;
            }
            if (position == order.length) {
                return true;
            }
        }
    }

    private synchronized boolean stopUnlessFreeAt(int position) {
        stoppedAt = position;
        stopped = !canGoOnAt(position);
        return stopped;
    }

    private synchronized boolean canGoOnAt(int position) {
        if (position == order.length) {
            return inFlightCount == 0;
        }
        for (int edge : program.graph.predecessors[order[position]]) {
            if (!Graph.isScheduling(edge) && inFlight[Graph.node(edge)]) {
                return false;
            }
        }
        return true;
    }

    private synchronized void takeOff(int node) {
        inFlight[node] = true;
        inFlightCount++;
    }

    private synchronized void land(int node) {
        inFlight[node] = false;
        inFlightCount--;
    }
}
