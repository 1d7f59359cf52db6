package dev.lungo.runtime.executor;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What all the frames of one run share. The object serves run after run, so outsiders (a handle, the watchdog) reach
 * it only with the id of the run that they mean, and hold it open while they do.
 */
final class Run extends RunContext {
    private static final AtomicLong IDS = new AtomicLong();
    private static final int MAX_LATER_FAILURES = 32;

    /** Work of a run that is waiting for a thread. */
    abstract static class Task implements Runnable {
        abstract Run owner();

        abstract void work();

        final boolean belongsTo(Run run, long runId) {
            return owner() == run && run.id == runId;
        }

        @Override
        public final void run() {
            owner().queuedTasks.decrementAndGet();
            work();
        }
    }

    private final Frame frame;
    private final List<Resource> communicators;
    private final AtomicInteger workers = new AtomicInteger();
    private final AtomicInteger queuedTasks = new AtomicInteger();
    private final Watchdog.Alarm alarm = new Watchdog.Alarm(this);

    private final Completion.Subscriber afterFrame = new Completion.Subscriber() {
        @Override
        void ended(@Nullable Throwable unused) {
            release();
        }
    };

    private final Task launch = new Task() {
        @Override
        Run owner() {
            return Run.this;
        }

        @Override
        void work() {
            launchHere();
        }
    };

    private RunOptions options = RunOptions.defaults();
    private @Nullable Buffers buffers;
    private @Nullable Completion outcome;
    private volatile long id;
    private volatile @Nullable RunException failure;
    private volatile @Nullable Wait waiter;
    /** One for the frame and one for each outsider; the run ends at zero. Guarded by this. */
    private int holds;

    Run(Program program, List<Resource> communicators) {
        frame = program.newFrame();
        this.communicators = communicators;
    }

    /** Begins a new run, which will end the given completion. */
    void open(Buffers runBuffers, RunOptions runOptions, Completion runOutcome) {
        synchronized (this) {
            buffers = runBuffers;
            options = runOptions;
            outcome = runOutcome;
            failure = null;
            id = IDS.incrementAndGet();
            holds = 1;
            frame.clearStates();
        }
        alarm.set(id, runOptions);
    }

    void launchHere() {
        if (!frame.start(this).subscribe(afterFrame)) {
            release();
        }
    }

    void launchOnRunner() {
        handOff(launch);
    }

    @Override
    public long address(BufferUse use) {
        return Objects.requireNonNull(buffers).address(use);
    }

    @Override
    public MemorySegment memory(BufferUse use) {
        return Objects.requireNonNull(buffers).memory(use);
    }

    @Override
    int readSelector(BufferUse use) {
        return Buffers.readSelector(
                Objects.requireNonNull(buffers).allocation(use.allocation()), use.offset(), use.length());
    }

    @Override
    Run run() {
        return this;
    }

    long id() {
        return id;
    }

    RunOptions options() {
        return options;
    }

    @Nullable
    RunException failure() {
        return failure;
    }

    boolean tryTakeWorker() {
        for (int taken = workers.get(); taken < options.maxWorkers(); taken = workers.get()) {
            if (workers.compareAndSet(taken, taken + 1)) {
                return true;
            }
        }
        return false;
    }

    void takeWorker() {
        workers.incrementAndGet();
    }

    void releaseWorker() {
        workers.decrementAndGet();
    }

    /** Gives a task to the runner, or does it here if there is none or it refuses. */
    void handOff(Task task) {
        Executor runner = options.runner();
        if (runner == null) {
            task.work();
            return;
        }
        queuedTasks.incrementAndGet();
        try {
            runner.execute(task);
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            task.run();
            return;
        }
        Wait wait = waiter;
        if (wait != null) {
            wait.wake();
        }
    }

    boolean hasQueuedTasks(long runId) {
        return queuedTasks.get() > 0 && id == runId;
    }

    /** Names the thread to wake when a task is queued, since no worker may be free to take it. */
    synchronized void wakeForTasks(long runId, Wait wait) {
        if (id == runId && holds > 0) {
            waiter = wait;
        }
    }

    @SuppressWarnings("ReferenceEquality") // The run's own failure comes back through communicators and nested lists.
    void thunkFailed(Thunk thunk, Throwable cause) {
        if (cause != failure) {
            abort(RunException.thunkFailed(thunk.name(), thunk.kind(), cause));
        }
    }

    /** Aborts from outside, and returns false if that run has already ended or been aborted. */
    boolean abortIfLive(long runId, Function<StallReport, RunException> reason) {
        if (!hold(runId)) {
            return false;
        }
        try {
            return failure == null && abort(reason.apply(report()));
        } finally {
            release();
        }
    }

    @Nullable
    StallReport reportIfLive(long runId) {
        if (!hold(runId)) {
            return null;
        }
        try {
            return report();
        } finally {
            release();
        }
    }

    private StallReport report() {
        List<StallReport.Entry> entries = new ArrayList<>();
        frame.describe("", entries);
        return new StallReport(id, entries);
    }

    private boolean abort(RunException reason) {
        synchronized (this) {
            RunException first = failure;
            if (first != null) {
                if (first.getSuppressed().length < MAX_LATER_FAILURES) {
                    first.addSuppressed(reason);
                }
                return false;
            }
            failure = reason;
        }
        for (Resource communicator : communicators) {
            try {
                communicator.abort(reason);
            } catch (Throwable thrown) {
                reason.addSuppressed(new IllegalStateException("Aborting " + communicator + " failed.", thrown));
            }
        }
        return true;
    }

    private synchronized boolean hold(long runId) {
        if (id != runId || holds == 0) {
            return false;
        }
        holds++;
        return true;
    }

    private void release() {
        Completion ended;
        synchronized (this) {
            if (--holds > 0) {
                return;
            }
            ended = Objects.requireNonNull(outcome);
            // A pooled run must not keep its caller's memory alive.
            outcome = null;
            buffers = null;
            waiter = null;
        }
        alarm.clear();
        ended.end(failure);
    }
}
