package dev.lungo.runtime.executor;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A run that has been started. It ends only when none of its thunks is in flight, so its memory is then free. */
public final class RunHandle {
    private final Run run;
    private final long runId;
    private final RunOptions options;
    private final Completion outcome;

    RunHandle(Run run, RunOptions options, Completion outcome) {
        this.run = run;
        this.runId = run.id();
        this.options = options;
        this.outcome = outcome;
    }

    public long runId() {
        return runId;
    }

    /** Whether the run has ended, with success or failure. */
    public boolean isDone() {
        return outcome.isDone();
    }

    /**
     * Skips the thunks that have not started and fails the run's communicators. Returns false if the run had already
     * ended or been aborted.
     */
    public boolean cancel() {
        return run.abortIfLive(runId, RunException::cancelled);
    }

    /**
     * Works in the run's pool until the run ends. An interrupt does not end the wait and stays set.
     *
     * @throws RunException if the run was aborted
     */
    public void await() {
        new RunWait(run, outcome).await(runId, options);
        outcome.await();
    }

    /** Waits without working, and returns false if the run is still going after the timeout. */
    public boolean await(Duration timeout) {
        return outcome.await(timeout);
    }

    /** Calls back with the {@link RunException} or null: now if the run has ended, or on the thread that ends it. */
    public void whenDone(Consumer<@Nullable Throwable> callback) {
        outcome.whenDone(callback);
    }

    /** Where each thunk stands; empty once the run has ended. */
    public Optional<StallReport> stallReport() {
        return Optional.ofNullable(run.reportIfLive(runId));
    }
}
