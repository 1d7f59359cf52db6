package dev.lungo.runtime.executor;

import java.util.Objects;
import java.util.OptionalLong;

/** How an executor is built. Lists inside its {@link Thunks control thunks} inherit these options. */
public final class ExecutorOptions {
    private static final long UNSET = -1;
    private static final long SMALL_BUFFER_BYTES = 512;
    private static final long SMALL_BUFFER_BYTES_IN_LOOP = 64 * 1024;
    private static final ExecutorOptions DEFAULTS = builder().build();

    /** Which ready thunk a thread takes next. Under both priority kinds, the lower index wins a tie. */
    public enum Queue {
        FIFO,
        LIFO,
        /** The thunk from which most others can be reached. */
        PRIORITY,
        /** The thunk at the head of the costliest remaining path. */
        CRITICAL_PATH
    }

    /** What decides between sequential and concurrent mode, and when work goes to other threads. */
    public enum Splitting {
        /** The thunks' cost estimates. A list in which no thunk has one goes by {@link #COUNT}. */
        COST,
        /** The small-buffer, short-list and split thresholds. */
        COUNT
    }

    private final Builder values;

    private ExecutorOptions(Builder values) {
        this.values = values;
    }

    public static ExecutorOptions defaults() {
        return DEFAULTS;
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        return new Builder(values);
    }

    ExecutorOptions forNestedList(boolean inLoop) {
        Builder inner = toBuilder().nested(true);
        inner.inLoop |= inLoop;
        return inner.build();
    }

    long smallBufferBytes() {
        if (values.smallBufferBytes != UNSET) {
            return values.smallBufferBytes;
        }
        return values.inLoop ? SMALL_BUFFER_BYTES_IN_LOOP : SMALL_BUFFER_BYTES;
    }

    int shortListThunks() {
        return values.shortListThunks;
    }

    long handOffNanos() {
        return values.handOffNanos;
    }

    Queue queue() {
        return values.queue;
    }

    Splitting splitting() {
        return values.splitting;
    }

    boolean sequential() {
        return values.sequential || values.blockingDebug || values.shuffleSeed.isPresent();
    }

    boolean nested() {
        return values.nested;
    }

    boolean blockingDebug() {
        return values.blockingDebug;
    }

    boolean checking() {
        return values.checking;
    }

    OptionalLong shuffleSeed() {
        return values.shuffleSeed;
    }

    static long requireNotNegative(long value, String option) {
        if (value < 0) {
            throw new IllegalArgumentException("%s cannot be %d. Pass 0 or more.".formatted(option, value));
        }
        return value;
    }

    public static final class Builder {
        private long smallBufferBytes = UNSET;
        private int shortListThunks = 8;
        private long handOffNanos = 20_000;
        private Queue queue = Queue.FIFO;
        private Splitting splitting = Splitting.COST;
        private boolean sequential;
        private boolean nested = true;
        private boolean blockingDebug;
        private boolean checking;
        private OptionalLong shuffleSeed = OptionalLong.empty();
        private boolean inLoop;

        private Builder() {}

        private Builder(Builder other) {
            smallBufferBytes = other.smallBufferBytes;
            shortListThunks = other.shortListThunks;
            handOffNanos = other.handOffNanos;
            queue = other.queue;
            splitting = other.splitting;
            sequential = other.sequential;
            nested = other.nested;
            blockingDebug = other.blockingDebug;
            checking = other.checking;
            shuffleSeed = other.shuffleSeed;
            inLoop = other.inLoop;
        }

        /** By count: sequential if no use is longer than this. Default 512, and 64 KiB inside a loop. */
        public Builder smallBufferBytes(long bytes) {
            smallBufferBytes = requireNotNegative(bytes, "smallBufferBytes");
            return this;
        }

        /** By count: sequential if there are at most this many thunks. Default 8. */
        public Builder shortListThunks(int thunks) {
            shortListThunks = (int) requireNotNegative(thunks, "shortListThunks");
            return this;
        }

        /** By cost: the least work that is worth giving to another thread. Default 20 microseconds. */
        public Builder handOffNanos(long nanos) {
            handOffNanos = requireNotNegative(nanos, "handOffNanos");
            return this;
        }

        public Builder queue(Queue kind) {
            queue = Objects.requireNonNull(kind, "kind");
            return this;
        }

        public Builder splitting(Splitting rule) {
            splitting = Objects.requireNonNull(rule, "rule");
            return this;
        }

        /** Starts thunks in list order whatever the graph allows. Their parallel loops still use the pool. */
        public Builder sequential(boolean always) {
            sequential = always;
            return this;
        }

        /** False marks the outermost executor, which logs its whole dump at DEBUG when it is built. Default true. */
        public Builder nested(boolean isNested) {
            nested = isNested;
            return this;
        }

        /** Runs in order, waits for each thunk and logs its time at INFO. May deadlock with collectives. */
        public Builder blockingDebug(boolean on) {
            blockingDebug = on;
            return this;
        }

        /**
         * Gives each thunk private copies of its declared ranges between poison, and fails the run if the thunk asks
         * for anything else, damages the poison or changes what it only declared to read.
         */
        public Builder checking(boolean on) {
            checking = on;
            return this;
        }

        /** Starts thunks one by one in a random legal order, fixed by the seed and the number of earlier runs. */
        public Builder shuffle(long seed) {
            shuffleSeed = OptionalLong.of(seed);
            return this;
        }

        public ExecutorOptions build() {
            return new ExecutorOptions(new Builder(this));
        }
    }
}
