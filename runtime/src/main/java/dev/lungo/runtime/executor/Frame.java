package dev.lungo.runtime.executor;

import dev.lungo.runtime.executor.StallReport.State;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The reusable state of one pass through a program. A frame owns the frames of its nested lists, so pooling the
 * outermost pools them all. Failures go to the {@link Run}; a frame only ever finishes. Signalling that is the last
 * thing that any thread does with a frame, because the next pass may begin inside the signal.
 */
abstract sealed class Frame permits SequentialFrame, ConcurrentFrame {
    /** What traces call a thread's stretch of thunks. */
    static final String WORKER_SPAN = "execute";

    static final String RETURNED_NULL = "It returned null. Return Completion.done() for success.";

    private static final State[] STATES = State.values();
    private static final byte WAITING = (byte) State.WAITING.ordinal();
    private static final byte RUNNING = (byte) State.RUNNING.ordinal();
    private static final byte PENDING = (byte) State.PENDING.ordinal();
    private static final byte FINISHED = (byte) State.FINISHED.ordinal();
    private static final byte FAILED = (byte) State.FAILED.ordinal();
    private static final byte SKIPPED = (byte) State.SKIPPED.ordinal();

    final Program program;
    final Completion finished = Completion.pending();

    private final Thunk[] actions;
    private final @Nullable Activation[] activations;
    private final @Nullable NodeSubscriber[] subscribers;
    private final @Nullable Span[] pendingSpans;
    /** For stall reports alone, so written without ordering. */
    private final byte[] states;

    private long @Nullable [] traceLinks;
    private @Nullable RunContext context;

    Frame(Program program) {
        this.program = program;
        actions = program.actions;
        activations = new Activation[program.size()];
        subscribers = new NodeSubscriber[program.size()];
        pendingSpans = new Span[program.size()];
        states = new byte[program.size()];
        for (int node = 0; node < actions.length; node++) {
            if (actions[node] instanceof ControlThunk control) {
                activations[node] = new Activation(control, program.nested[node]);
            }
        }
    }

    /** Runs as far as this thread can. Returns {@link Completion#done()} or {@link #finished}. */
    final Completion start(RunContext runContext) {
        context = runContext;
        clearStates();
        if (traceLinks == null && runContext.run().options().listener() != null) {
            traceLinks = new long[actions.length];
        }
        finished.reset();
        return begin() ? Completion.done() : finished;
    }

    final void clearStates() {
        Arrays.fill(states, WAITING);
    }

    /** Returns whether the whole pass ended on this thread. If not, {@link #finished} will be completed. */
    abstract boolean begin();

    /** A thunk that was pending has ended, and this is the thread that ended it. */
    abstract void resume(int node);

    final RunContext context() {
        return Objects.requireNonNull(context);
    }

    final Run run() {
        return context().run();
    }

    /** Executes a node, or skips it in an aborted run. Returns its completion if that is pending, otherwise null. */
    final @Nullable Completion call(int node, RunContext runContext, Run run, @Nullable RunListener listener) {
        if (run.failure() != null) {
            states[node] = SKIPPED;
            return null;
        }
        states[node] = RUNNING;
        if (listener == null) {
            Completion completion = execute(node, runContext);
            if (completion == Completion.done()) {
                states[node] = FINISHED;
                return null;
            }
            return settleUnlessPending(node, completion);
        }
        Objects.requireNonNull(traceLinks)[node] =
                listener.thunkStarted(program.thunks.get(node), run.id(), run.device());
        return settleUnlessPending(node, execute(node, runContext));
    }

    /** Returns true if {@link #resume} will be called, or false if the completion has ended meanwhile. */
    final boolean resumeAfter(int node, Completion completion) {
        NodeSubscriber subscriber = subscribers[node];
        if (subscriber == null) {
            subscriber = new NodeSubscriber(node);
            subscribers[node] = subscriber;
        }
        if (completion.subscribe(subscriber)) {
            return true;
        }
        settle(node, completion.failure());
        return false;
    }

    final void describe(String prefix, List<StallReport.Entry> entries) {
        byte[] seen = states.clone();
        for (int node = 0; node < seen.length; node++) {
            List<String> waitsFor = new ArrayList<>();
            for (int edge : program.graph.predecessors[node]) {
                byte earlier = seen[Graph.node(edge)];
                boolean unmet =
                        earlier == WAITING || earlier == RUNNING || (earlier == PENDING && !Graph.isScheduling(edge));
                if (seen[node] == WAITING && unmet) {
                    waitsFor.add(prefix + program.thunks.get(Graph.node(edge)).name());
                }
            }
            Thunk thunk = program.thunks.get(node);
            entries.add(new StallReport.Seen(prefix + thunk.name(), thunk.kind(), STATES[seen[node]], waitsFor));
            Activation activation = activations[node];
            if (activation != null && (seen[node] == RUNNING || seen[node] == PENDING)) {
                activation.describe(prefix + thunk.name() + "/", entries);
            }
        }
    }

    private @Nullable Completion execute(int node, RunContext runContext) {
        ThreadLog log = Recorder.GLOBAL.log();
        return log == null ? attempt(node, runContext) : record(node, runContext, log);
    }

    private @Nullable Completion record(int node, RunContext runContext, ThreadLog log) {
        Run run = runContext.run();
        int span = log.beginThunk(program.labels[node], run.id(), run.device());
        Completion completion = attempt(node, runContext);
        log.end(span);
        if (completion != null && !completion.isDone()) {
            pendingSpans[node] = Profiler.global()
                    .activity("Pending thunks", program.labels[node].name())
                    .put("run", run.id());
        }
        return completion;
    }

    private @Nullable Completion attempt(int node, RunContext runContext) {
        try {
            Activation activation = activations[node];
            return activation == null ? actions[node].execute(runContext) : activation.start(runContext);
        } catch (Throwable thrown) {
            return Completion.failed(thrown);
        }
    }

    private @Nullable Completion settleUnlessPending(int node, @Nullable Completion completion) {
        if (completion == null) {
            settle(node, new NullPointerException(RETURNED_NULL));
        } else if (completion.isDone()) {
            settle(node, completion.failure());
        } else {
            states[node] = PENDING;
            return completion;
        }
        return null;
    }

    private void settle(int node, @Nullable Throwable failure) {
        Run run = run();
        // A control thunk has no failure of its own: it was cut short if the run was.
        Throwable outcome = failure == null && activations[node] != null ? run.failure() : failure;
        states[node] = outcome == null ? FINISHED : FAILED;
        Span pending = pendingSpans[node];
        if (pending != null) {
            pendingSpans[node] = null;
            pending.close();
        }
        RunListener listener = run.options().listener();
        if (listener != null) {
            listener.thunkEnded(Objects.requireNonNull(traceLinks)[node], outcome);
        }
        if (failure != null) {
            run.thunkFailed(program.thunks.get(node), failure);
        }
    }

    private final class NodeSubscriber extends Completion.Subscriber {
        private final int node;

        NodeSubscriber(int node) {
            this.node = node;
        }

        @Override
        void ended(@Nullable Throwable failure) {
            settle(node, failure);
            resume(node);
        }
    }
}
