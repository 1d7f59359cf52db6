package dev.lungo.runtime.executor;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The threads, limits and observers of a run. Immutable: reuse it across runs, also overlapping ones. */
public final class RunOptions {
    static final long NEVER = Long.MAX_VALUE;

    private static final int WORKERS_WITHOUT_POOL = 4;
    private static final RunOptions DEFAULTS = builder().build();

    private final @Nullable WorkerPool pool;
    private final @Nullable Executor runner;
    private final int maxWorkers;
    private final int splitThreshold;
    private final int device;
    private final long deadlineNanos;
    private final long stallNanos;
    private final @Nullable Consumer<StallReport> onStall;
    private final @Nullable RunListener listener;

    private RunOptions(Builder builder) {
        pool = builder.pool;
        runner = builder.runner != null ? builder.runner : pool != null && pool.size() > 1 ? pool : null;
        maxWorkers = builder.maxWorkers >= 0 ? builder.maxWorkers : pool != null ? pool.size() : WORKERS_WITHOUT_POOL;
        splitThreshold = builder.splitThreshold;
        device = builder.device;
        deadlineNanos = builder.deadlineNanos;
        stallNanos = builder.stallNanos;
        onStall = builder.onStall;
        listener = builder.listener == null ? null : new GuardedListener(builder.listener);
    }

    /** Everything on the calling thread, with no deadline. */
    public static RunOptions defaults() {
        return DEFAULTS;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Nullable
    WorkerPool pool() {
        return pool;
    }

    @Nullable
    Executor runner() {
        return runner;
    }

    int maxWorkers() {
        return maxWorkers;
    }

    int splitThreshold() {
        return splitThreshold;
    }

    int device() {
        return device;
    }

    long deadlineNanos() {
        return deadlineNanos;
    }

    long stallNanos() {
        return stallNanos;
    }

    @Nullable
    Consumer<StallReport> onStall() {
        return onStall;
    }

    @Nullable
    RunListener listener() {
        return listener;
    }

    public static final class Builder {
        private @Nullable WorkerPool pool;
        private @Nullable Executor runner;
        private int maxWorkers = -1;
        private int splitThreshold = 8;
        private int device;
        private long deadlineNanos = NEVER;
        private long stallNanos = NEVER;
        private @Nullable Consumer<StallReport> onStall;
        private @Nullable RunListener listener;

        private Builder() {}

        /** Runs the thunks' parallel loops and, unless a {@link #runner} is set, the thunks that overlap. */
        public Builder pool(@Nullable WorkerPool threads) {
            pool = threads;
            return this;
        }

        /** Takes the run's tasks in place of the pool. It must run or reject each; a rejected one runs at once. */
        public Builder runner(Executor tasks) {
            runner = Objects.requireNonNull(tasks, "tasks");
            return this;
        }

        /** Threads besides the caller that may run thunks, as a best effort. Default: the pool's size, or 4. */
        public Builder maxWorkers(int workers) {
            maxWorkers = (int) ExecutorOptions.requireNotNegative(workers, "maxWorkers");
            return this;
        }

        /** By count: the queue length above which work is offered to other threads. Default 8. */
        public Builder splitThreshold(int thunks) {
            splitThreshold = (int) ExecutorOptions.requireNotNegative(thunks, "splitThreshold");
            return this;
        }

        /** A label for thunks and the listener. Default 0. */
        public Builder device(int ordinal) {
            device = ordinal;
            return this;
        }

        /** Aborts each run this long after its start. The run still ends only when its thunks in flight have. */
        public Builder deadline(Duration afterStart) {
            deadlineNanos = nanos(afterStart, "deadline");
            return this;
        }

        /** Reports once on a run that is still going after this long. The callback must not block. */
        public Builder onStall(Duration afterStart, Consumer<StallReport> callback) {
            stallNanos = nanos(afterStart, "onStall");
            onStall = Objects.requireNonNull(callback, "callback");
            return this;
        }

        public Builder listener(@Nullable RunListener tracer) {
            listener = tracer;
            return this;
        }

        public RunOptions build() {
            return new RunOptions(this);
        }

        private static long nanos(Duration duration, String option) {
            return ExecutorOptions.requireNotNegative(TimeUnit.NANOSECONDS.convert(duration), option);
        }
    }
}
