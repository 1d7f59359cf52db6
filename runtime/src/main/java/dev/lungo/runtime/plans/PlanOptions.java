package dev.lungo.runtime.plans;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The settings of {@link Plans}. Immutable: each {@code with} method returns a changed copy. */
public final class PlanOptions {
    // Written only on a fresh copy, before it is returned.
    PlanMode mode = PlanMode.HEURISTIC;
    int saturation = 1;
    boolean deterministic = true;
    long workspaceLimitBytes = 512L << 20;
    double tolerance = 0.03;
    int capacity = 4096;
    long totalBudgetNanos = 600_000_000_000L;
    long windowStart = 1;
    long windowEnd = 10;
    boolean debugLog;

    @Nullable
    LongSupplier freeMemory;

    @Nullable
    SearchClock clock;

    private PlanOptions() {}

    public static PlanOptions defaults() {
        return new PlanOptions();
    }

    /** What a miss does. Default: {@link PlanMode#HEURISTIC}. */
    public PlanOptions withMode(PlanMode mode) {
        PlanOptions copy = copy();
        copy.mode = mode;
        return copy;
    }

    /** How many searches a candidate must win before it is cached. Default: 1. */
    public PlanOptions withSaturation(int wins) {
        require(wins >= 1, "The saturation count must be at least 1", wins);
        PlanOptions copy = copy();
        copy.saturation = wins;
        return copy;
    }

    /** Whether only deterministic candidates may be used. Default: true. */
    public PlanOptions withDeterministic(boolean deterministic) {
        PlanOptions copy = copy();
        copy.deterministic = deterministic;
        return copy;
    }

    /** The largest workspace allowed; negative means {@linkplain #withFreeMemory what is free}. Default: 512 MiB. */
    public PlanOptions withWorkspaceLimit(long bytes) {
        PlanOptions copy = copy();
        copy.workspaceLimitBytes = Math.max(-1, bytes);
        return copy;
    }

    /** The bytes free where workspaces live, asked under a negative limit. Default: what the Java heap has left. */
    public PlanOptions withFreeMemory(LongSupplier bytes) {
        PlanOptions copy = copy();
        copy.freeMemory = bytes;
        return copy;
    }

    /** Candidates within this fraction of the fastest tie with it, and the first listed wins. Default: 0.03. */
    public PlanOptions withTolerance(double fraction) {
        require(fraction >= 0 && Double.isFinite(fraction), "The tolerance must be a fraction of 0 or more", fraction);
        PlanOptions copy = copy();
        copy.tolerance = fraction;
        return copy;
    }

    /** The most keys kept over all families; the least recently used goes first. Default: 4,096. */
    public PlanOptions withCapacity(int keys) {
        require(keys >= 1, "The capacity must be at least 1", keys);
        PlanOptions copy = copy();
        copy.capacity = keys;
        return copy;
    }

    /**
     * Once all searches together have taken this long, lookups start no more. {@link PlanCache#tune} counts towards it,
     * but is bound only by its own budget. Default: 10 minutes.
     */
    public PlanOptions withTotalBudget(Duration budget) {
        PlanOptions copy = copy();
        copy.totalBudgetNanos = Tuner.nanos(budget);
        return copy;
    }

    /** The steps whose statistics are recorded, counted from 1, without the end. At most 10,000. Default: 1 to 10. */
    public PlanOptions withWindow(long start, long end) {
        require(start >= 1, "The window must start at step 1 or later", start);
        require(end >= start && end - start <= 10_000, "The window must end 0 to 10,000 steps after its start", end);
        PlanOptions copy = copy();
        copy.windowStart = start;
        copy.windowEnd = end;
        return copy;
    }

    /** Default: {@link System#nanoTime} and the collectors' own counts. */
    public PlanOptions withClock(SearchClock clock) {
        PlanOptions copy = copy();
        copy.clock = clock;
        return copy;
    }

    /** Whether choices, lookups and wins are logged at level DEBUG. Default: false, as logging is slow to start. */
    public PlanOptions withDebugLog(boolean debugLog) {
        PlanOptions copy = copy();
        copy.debugLog = debugLog;
        return copy;
    }

    private static void require(boolean holds, String rule, Object value) {
        if (!holds) {
            throw new IllegalArgumentException(rule + ", not " + value + ".");
        }
    }

    private PlanOptions copy() {
        PlanOptions copy = new PlanOptions();
        copy.mode = mode;
        copy.saturation = saturation;
        copy.deterministic = deterministic;
        copy.workspaceLimitBytes = workspaceLimitBytes;
        copy.tolerance = tolerance;
        copy.capacity = capacity;
        copy.totalBudgetNanos = totalBudgetNanos;
        copy.windowStart = windowStart;
        copy.windowEnd = windowEnd;
        copy.debugLog = debugLog;
        copy.freeMemory = freeMemory;
        copy.clock = clock;
        return copy;
    }
}
