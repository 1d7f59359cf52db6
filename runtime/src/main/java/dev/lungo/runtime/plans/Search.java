package dev.lungo.runtime.plans;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks, warms and times the candidates of one problem. They take turns throughout, so that a change in the machine's
 * speed hits all alike, and the JIT compiler has time to finish one while the others run.
 */
final class Search<P> {
    /** Shorter runs are repeated within a sample, to stay well above the clock's resolution. */
    private static final long SAMPLE_NANOS = 200_000;

    private static final int MAX_REPEATS = 1000;

    /** A candidate is warm once it has gone this many samples, and this long, without improving by 2%. */
    private static final int STEADY_SAMPLES = 3;

    private static final long STEADY_NANOS = 5_000_000;
    private static final double IMPROVED = 0.98;
    private static final int MAX_WARM_ROUNDS = 500;

    /** Each candidate gets three samples, and more while that is cheap. */
    private static final int MIN_SAMPLES = 3;

    private static final long CHEAP_NANOS_EACH = 10_000_000;
    private static final int MAX_ROUNDS = 31;

    private final Slot slot;
    private final Trial<P> trial;
    private final SearchClock clock;
    private final long startNanos;
    private final long budgetNanos;
    private final List<Entrant<P>> entrants = new ArrayList<>();

    private static final class Entrant<P> {
        final String tag;
        final P plan;
        final List<Long> samples = new ArrayList<>();
        int repeats = 1;
        long bestNanos = Long.MAX_VALUE;
        int steadySamples;
        long steadyNanos;

        Entrant(String tag, P plan) {
            this.tag = tag;
            this.plan = plan;
        }

        boolean warm() {
            return steadySamples >= STEADY_SAMPLES && steadyNanos >= STEADY_NANOS;
        }

        void addWarmUp(long nanos) {
            if (nanos < bestNanos * IMPROVED) {
                bestNanos = nanos;
                steadySamples = 0;
                steadyNanos = 0;
                repeats = Math.clamp(SAMPLE_NANOS / Math.max(1, nanos), 1, MAX_REPEATS);
            } else {
                steadySamples++;
                steadyNanos += nanos * repeats;
            }
        }

        long medianNanos() {
            samples.sort(null);
            return samples.get(samples.size() / 2);
        }
    }

    Search(Slot slot, Trial<P> trial, SearchClock clock, long startNanos, long budgetNanos) {
        this.slot = slot;
        this.trial = trial;
        this.clock = clock;
        this.startNanos = startNanos;
        this.budgetNanos = budgetNanos;
    }

    /** Median times by tag; null if time ran out, or if pauses spoiled nearly every sample of a candidate. */
    @Nullable
    Map<String, Long> measure(List<Candidate<P>> candidates) {
        if (!admit(candidates)
                || !warmUp()
                || !sample()
                || Thread.currentThread().isInterrupted()) {
            return null;
        }
        Map<String, Long> nanos = new LinkedHashMap<>();
        for (Entrant<P> entrant : entrants) {
            nanos.put(entrant.tag, entrant.medianNanos());
        }
        return nanos;
    }

    private boolean admit(List<Candidate<P>> candidates) {
        for (Candidate<P> candidate : candidates) {
            if (expired()) {
                return false;
            }
            try {
                P plan = candidate.factory().get();
                if (trial.check(plan)) {
                    entrants.add(new Entrant<>(candidate.tag(), plan));
                } else {
                    slot.markWrong(candidate.tag());
                }
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                fail(candidate.tag(), e);
            }
        }
        return true;
    }

    private boolean warmUp() {
        for (int round = 0; round < MAX_WARM_ROUNDS && !entrants.stream().allMatch(Entrant::warm); round++) {
            for (Entrant<P> entrant : List.copyOf(entrants)) {
                if (!entrant.warm()) {
                    // A disturbed sample counts here, or a candidate that always meets a pause would never be warm.
                    long nanos = time(entrant);
                    if (nanos >= 0) {
                        entrant.addWarmUp(nanos);
                    } else if (expired()) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private boolean sample() {
        long start = clock.nanos();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            if (sampled() && (expired() || clock.nanos() - start >= CHEAP_NANOS_EACH * entrants.size())) {
                break;
            }
            for (Entrant<P> entrant : List.copyOf(entrants)) {
                long pauses = clock.pauses();
                long nanos = time(entrant);
                if (nanos >= 0 && clock.pauses() == pauses) {
                    entrant.samples.add(nanos);
                }
            }
        }
        return sampled();
    }

    private boolean sampled() {
        return entrants.stream().allMatch(entrant -> entrant.samples.size() >= MIN_SAMPLES);
    }

    /** The time of one run; negative if the budget is spent, or if the plan failed and has left the search. */
    private long time(Entrant<P> entrant) {
        if (expired()) {
            return -1;
        }
        try {
            long start = clock.nanos();
            for (int i = 0; i < entrant.repeats; i++) {
                trial.run(entrant.plan);
            }
            return (clock.nanos() - start) / entrant.repeats;
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            entrants.remove(entrant);
            fail(entrant.tag, e);
            return -1;
        }
    }

    private void fail(String tag, Throwable cause) {
        // An interrupt that ends a run is no fault of the candidate.
        if (!Thread.currentThread().isInterrupted()) {
            slot.fail(tag, cause);
        }
    }

    private boolean expired() {
        return clock.nanos() - startNanos >= budgetNanos
                || Thread.currentThread().isInterrupted();
    }
}
