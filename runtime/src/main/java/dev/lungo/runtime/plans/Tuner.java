package dev.lungo.runtime.plans;

import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lets one search run at a time, since two would spoil each other's timings, and keeps the total budget. */
final class Tuner {
    private final Semaphore turn = new Semaphore(1);
    private final PlanOptions options;

    /** Written only by the thread that has the turn. */
    private volatile long remainingNanos;

    Tuner(PlanOptions options) {
        this.options = options;
        this.remainingNanos = options.totalBudgetNanos;
    }

    /** Saturates, so that a budget of "forever" is accepted. */
    static long nanos(Duration budget) {
        if (budget.isNegative()) {
            throw new IllegalArgumentException("A time budget must be zero or more, not " + budget + ".");
        }
        return TimeUnit.NANOSECONDS.convert(budget);
    }

    /** The first tag whose time is within the tolerance of the fastest. */
    static String winner(Map<String, Long> nanos, double tolerance) {
        long fastest = Collections.min(nanos.values());
        return nanos.entrySet().stream()
                .filter(entry -> entry.getValue() - fastest <= fastest * tolerance)
                .findFirst()
                .orElseThrow()
                .getKey();
    }

    SearchClock clock() {
        SearchClock clock = options.clock;
        return clock != null ? clock : JvmClock.INSTANCE;
    }

    long remainingNanos() {
        return remainingNanos;
    }

    boolean awaitTurn(long nanos) {
        try {
            return turn.tryAcquire(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    void endTurn() {
        turn.release();
    }

    /** The times of the candidates that work, in their order; null if the search did not finish. */
    <P> @Nullable Map<String, Long> measure(
            Slot slot, Problem<P> problem, List<Candidate<P>> candidates, long budgetNanos) {
        SearchClock clock = clock();
        long before = remainingNanos;
        long start = clock.nanos();
        try (Span span = Profiler.global().activity("Plan searches", "plan search");
                // Otherwise the trials' kernels would count as those of the thunk that is waiting for this plan.
                Span _ = Profiler.global().operation("plan search");
                Trial<P> trial = problem.openTrial()) {
            span.put("key", slot.key).put("candidates", candidates.size());
            return new Search<>(slot, trial, clock, start, budgetNanos).measure(candidates);
        } finally {
            remainingNanos = before - (clock.nanos() - start);
        }
    }
}
