package dev.lungo.runtime.executor;

import dev.lungo.runtime.recording.Kind;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.Recording;
import dev.lungo.runtime.recording.ThreadLog;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for a run. Meanwhile it helps with the pool's loops and takes this run's tasks, but no other
 * run's: one of those might block until this thread goes on.
 */
final class RunWait extends Wait {
    private final Run run;
    private final Completion outcome;

    private final Completion.Subscriber wakeAtEnd = new Completion.Subscriber() {
        @Override
        void ended(@Nullable Throwable failure) {
            over = true;
            wake();
        }
    };

    /** Set by the subscriber rather than read from the outcome, so that both are free for reuse once it is true. */
    private volatile boolean over;

    private long runId;
    private @Nullable TaskQueue tasks;

    RunWait(Run run, Completion outcome) {
        this.run = run;
        this.outcome = outcome;
    }

    Run run() {
        return run;
    }

    Completion outcome() {
        return outcome;
    }

    void await(long awaitedRunId, RunOptions options) {
        if (outcome.isDone()) {
            return;
        }
        over = false;
        if (!outcome.subscribe(wakeAtEnd)) {
            return;
        }
        WorkerPool pool = options.pool();
        runId = awaitedRunId;
        tasks = pool != null && options.runner() == pool ? pool.tasks() : null;
        ThreadLog log = Recorder.GLOBAL.log();
        int wait = log == null ? Recording.NONE : log.begin(Kind.WAIT, "wait for run");
        if (pool == null) {
            sleepUntilOver();
        } else {
            run.wakeForTasks(runId, this);
            pool.await(this);
        }
        if (log != null) {
            log.end(wait);
        }
    }

    @Override
    boolean isOver() {
        return over;
    }

    @Override
    boolean hasTask() {
        return tasks != null && !tasks.isEmpty() && run.hasQueuedTasks(runId);
    }

    @Override
    boolean runTask() {
        Runnable task = hasTask() ? Objects.requireNonNull(tasks).poll(run, runId) : null;
        if (task == null) {
            return false;
        }
        task.run();
        return true;
    }
}
