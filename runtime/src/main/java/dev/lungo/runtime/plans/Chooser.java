package dev.lungo.runtime.plans;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Decides which tag a key of one family gets: from memory, the store, the heuristic or a search. */
final class Chooser<P> {
    private final Plans plans;
    private final AtomicLong searches;

    /** Kept apart from the slots, since ranks would disagree after an eviction. */
    private final Map<PlanKey, String> adopted = new ConcurrentHashMap<>();

    Chooser(Plans plans, AtomicLong searches) {
        this.plans = plans;
        this.searches = searches;
    }

    /** The choice already made, in this process or an earlier one, if it names a usable candidate. */
    @Nullable
    Choice remembered(Slot slot, Candidates<P> usable) {
        Choice present = slot.choice();
        if (present != null) {
            if (usable.find(present.tag) != null) {
                return present;
            }
            slot.drop(present.tag);
        }
        Choice recalled = recall(slot, usable, adopted.get(slot.key), PlanOrigin.PINNED);
        if (recalled == null) {
            recalled = recall(slot, usable, plans.ledger.pinnedTag(slot.key), PlanOrigin.PINNED);
        }
        return recalled != null
                ? recalled
                : recall(slot, usable, plans.ledger.measuredTag(slot.key, plans.options), PlanOrigin.MEASURED);
    }

    Choice onMiss(Slot slot, Problem<P> problem, Candidates<P> usable) {
        PlanMode mode = plans.mode();
        if (mode == PlanMode.FROZEN) {
            throw new PlanException("Plans are frozen, and the store has no usable plan for " + slot.key
                    + ". Tune all keys first, or use heuristic mode.");
        }
        if (mode == PlanMode.HEURISTIC || plans.tuner.remainingNanos() <= 0) {
            return guess(slot, usable);
        }
        if (!plans.tuner.awaitTurn(0)) {
            plans.ledger.recordMiss(slot.key);
            return Choice.provisional(slot, usable.list.getFirst().tag(), PlanOrigin.HEURISTIC);
        }
        try {
            // The search that just ended may have been for this key.
            Choice choice = remembered(slot, usable);
            if (choice != null) {
                return choice;
            }
            Round round = search(slot, problem, usable, plans.tuner.remainingNanos());
            return round != null ? round.winner() : guess(slot, usable.usable(slot));
        } finally {
            plans.tuner.endTurn();
        }
    }

    TuneOutcome tune(Slot slot, Problem<P> problem, long budgetNanos) {
        Candidates<P> eligible = Candidates.eligible(problem, plans.options);
        if (settled(slot, eligible)) {
            return TuneOutcome.ALREADY_SETTLED;
        }
        long start = plans.tuner.clock().nanos();
        if (!plans.tuner.awaitTurn(budgetNanos)) {
            return outOfTime(slot);
        }
        try {
            while (!settled(slot, eligible)) {
                long left = budgetNanos - (plans.tuner.clock().nanos() - start);
                Round round = search(slot, problem, eligible.usable(slot), left);
                if (round == null) {
                    return outOfTime(slot);
                }
                if (round.settled()) {
                    return TuneOutcome.TUNED;
                }
            }
            return TuneOutcome.ALREADY_SETTLED;
        } finally {
            plans.tuner.endTurn();
        }
    }

    void adopt(Slot slot, Problem<P> problem, String tag) {
        if (Candidates.eligible(problem, plans.options).usable(slot).find(tag) == null) {
            throw new PlanException("Cannot adopt " + Words.excerpt(tag) + " for " + slot.key
                    + ": no usable candidate has that tag. Give all ranks the same kernels and settings.");
        }
        synchronized (adopted) {
            adopted.put(slot.key, tag);
            logged(live(slot).replace(tag, PlanOrigin.PINNED));
        }
    }

    void forgetAdopted() {
        adopted.clear();
    }

    private record Round(Choice winner, boolean settled) {}

    /** One search and its win; null if it did not finish. The caller has the turn. */
    private @Nullable Round search(Slot slot, Problem<P> problem, Candidates<P> usable, long budgetNanos) {
        if (budgetNanos <= 0) {
            return null;
        }
        searches.incrementAndGet();
        Map<String, Long> nanos = plans.tuner.measure(slot, problem, usable.list, budgetNanos);
        if (nanos == null) {
            return null;
        }
        if (nanos.isEmpty()) {
            throw usable.noneLeft(slot);
        }
        PlanOptions options = plans.options;
        String tag = Tuner.winner(nanos, options.tolerance);
        int wins = slot.addWin(tag);
        if (options.debugLog) {
            Log.debug(slot.key + ": " + tag + " has " + wins + " of " + options.saturation + " wins; ns " + nanos);
        }
        if (wins < options.saturation) {
            plans.ledger.recordMiss(slot.key);
            return new Round(Choice.provisional(slot, tag, PlanOrigin.MEASURED), false);
        }
        plans.ledger.recordWinner(new Winner(
                slot.key,
                tag,
                Objects.requireNonNull(usable.find(tag)).workspaceBytes(),
                Objects.requireNonNull(nanos.get(tag)),
                wins,
                options.deterministic,
                options.workspaceLimitBytes,
                nanos));
        return new Round(logged(live(slot).offer(tag, PlanOrigin.MEASURED)), true);
    }

    private @Nullable Choice recall(Slot slot, Candidates<P> usable, @Nullable String tag, PlanOrigin origin) {
        if (tag == null || slot.excludes(tag)) {
            return null;
        }
        if (usable.find(tag) == null) {
            plans.ledger.warnOfUnknownTag(slot.key, tag);
            return null;
        }
        return logged(slot.offer(tag, origin));
    }

    private Choice guess(Slot slot, Candidates<P> usable) {
        Choice choice = slot.offer(usable.list.getFirst().tag(), PlanOrigin.HEURISTIC);
        if (choice.origin == PlanOrigin.HEURISTIC) {
            plans.ledger.recordMiss(slot.key);
        }
        return logged(choice);
    }

    /** Also takes a settled key off the list of misses. */
    private boolean settled(Slot slot, Candidates<P> eligible) {
        Choice choice = remembered(slot, eligible.usable(slot));
        if (choice == null || choice.origin == PlanOrigin.HEURISTIC) {
            return false;
        }
        plans.ledger.forgetMiss(slot.key);
        return true;
    }

    private TuneOutcome outOfTime(Slot slot) {
        plans.ledger.recordMiss(slot.key);
        return TuneOutcome.OUT_OF_TIME;
    }

    /** The key may have been evicted and looked up again meanwhile. */
    private Slot live(Slot slot) {
        Slot live = plans.slots.find(slot.key);
        return live == null ? slot : live;
    }

    private Choice logged(Choice choice) {
        if (plans.options.debugLog) {
            Log.debug(choice.slot.key + " gets " + choice.tag + " (" + choice.origin + ")");
        }
        return choice;
    }
}
