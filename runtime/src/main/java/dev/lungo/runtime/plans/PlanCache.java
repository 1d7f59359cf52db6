package dev.lungo.runtime.plans;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The choices of one operation family, shared by all threads. Runnable plans, of type {@code P}, come from a
 * {@linkplain #newContext context}.
 */
public final class PlanCache<P> {
    private final Plans plans;
    private final String family;
    private final Chooser<P> chooser;
    private final AtomicLong hits = new AtomicLong();
    private final AtomicLong misses = new AtomicLong();
    private final AtomicLong searches = new AtomicLong();
    private final AtomicLong evictions = new AtomicLong();

    PlanCache(Plans plans, String family) {
        this.plans = plans;
        this.family = family;
        this.chooser = new Chooser<>(plans, searches);
    }

    public PlanContext<P> newContext() {
        return new PlanContext<>(this);
    }

    /**
     * Searches on the calling thread, in any mode, until the key settles or the budget is spent; a settled key is
     * skipped. Waiting for another thread's search counts against the budget. The budget is checked between runs, so it
     * can be overrun by one. When a winner settles, held plans of the key are superseded.
     *
     * @throws PlanException if no candidate is usable and passes the check
     */
    public TuneOutcome tune(Problem<P> problem, Duration budget) {
        return chooser.tune(slot(problem), problem, Tuner.nanos(budget));
    }

    /** The tag now chosen for a key that has been looked up, tuned or adopted. Counts as neither hit nor miss. */
    public Optional<String> chosenTag(PlanKey key) {
        Slot slot = plans.slots.find(checked(key));
        Choice choice = slot == null ? null : slot.choice();
        return choice == null ? Optional.empty() : Optional.of(choice.tag);
    }

    /**
     * Takes another rank's choice. It acts as a pin until the next clean, and is not saved.
     *
     * @throws PlanException if no usable candidate has that tag
     */
    public void adopt(Problem<P> problem, String tag) {
        chooser.adopt(slot(problem), problem, tag);
    }

    /** Takes no lock. */
    public PlanStatistics statistics() {
        return new Counts(plans.slots.size(family), hits.get(), misses.get(), searches.get(), evictions.get());
    }

    /** Forgets this family's choices, wins, failures and statistics. What the store holds is used again. */
    public void clean() {
        chooser.forgetAdopted();
        plans.slots.removeAll(family);
        hits.set(0);
        misses.set(0);
        searches.set(0);
        evictions.set(0);
        plans.window.restartStep(plans);
    }

    void hit(HeldPlan<P> held) {
        hits.incrementAndGet();
        plans.slots.touch(held.choice.slot);
        logUse(held);
    }

    void reportFailure(Problem<P> problem, String tag, Throwable cause) {
        slot(problem).fail(tag, cause);
    }

    /** The slow path of a lookup. Each turn that returns nothing has ruled out a candidate. */
    HeldPlan<P> resolve(PlanContext<P> context, Problem<P> problem) {
        Slot slot = slot(problem);
        Candidates<P> eligible = Candidates.eligible(problem, plans.options);
        for (boolean first = true; ; first = false) {
            Candidates<P> usable = eligible.usable(slot);
            Choice choice = chooser.remembered(slot, usable);
            if (first) {
                (choice == null ? misses : hits).incrementAndGet();
            }
            if (choice == null) {
                choice = chooser.onMiss(slot, problem, usable);
            }
            Candidate<P> candidate = usable.find(choice.tag);
            if (candidate == null) {
                continue; // Another thread chose from a longer list; the next turn drops that choice.
            }
            try {
                HeldPlan<P> held = context.hold(choice, candidate);
                logUse(held);
                return held;
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                slot.fail(candidate.tag(), e);
            }
        }
    }

    private void logUse(HeldPlan<P> held) {
        if (plans.options.debugLog) {
            Log.debug(held.choice.slot.key + " uses " + held.tag() + ", workspace " + held.workspaceBytes() + " bytes");
        }
    }

    private Slot slot(Problem<P> problem) {
        return plans.slots.findOrAdd(checked(problem.key()), evictions);
    }

    private PlanKey checked(PlanKey key) {
        if (!key.family().equals(family)) {
            throw new IllegalArgumentException("Key " + key + " was given to the cache of " + family + ".");
        }
        return key;
    }
}
