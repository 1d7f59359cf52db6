package dev.lungo.runtime.plans;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A problem's candidates that the settings allow, in the heuristic's order. */
final class Candidates<P> {
    final List<Candidate<P>> list;
    private final int listed;
    private final int notDeterministic;
    private final int tooLarge;
    private final long limitBytes;

    private Candidates(List<Candidate<P>> list, int listed, int notDeterministic, int tooLarge, long limitBytes) {
        this.list = list;
        this.listed = listed;
        this.notDeterministic = notDeterministic;
        this.tooLarge = tooLarge;
        this.limitBytes = limitBytes;
    }

    static <P> Candidates<P> eligible(Problem<P> problem, PlanOptions options) {
        long limitBytes = options.workspaceLimitBytes >= 0 ? options.workspaceLimitBytes : freeBytes(options);
        Set<String> tags = new HashSet<>();
        List<Candidate<P>> eligible = new ArrayList<>();
        int notDeterministic = 0;
        int tooLarge = 0;
        for (Candidate<P> candidate : problem.candidates()) {
            if (!tags.add(candidate.tag())) {
                throw new IllegalArgumentException(
                        problem.key() + " lists " + candidate.tag() + " twice. Give each candidate its own tag.");
            }
            if (options.deterministic && !candidate.deterministic()) {
                notDeterministic++;
            } else if (candidate.workspaceBytes() > limitBytes) {
                tooLarge++;
            } else {
                eligible.add(candidate);
            }
        }
        return new Candidates<>(eligible, tags.size(), notDeterministic, tooLarge, limitBytes);
    }

    /** Those that have not failed for this key: at least one. */
    Candidates<P> usable(Slot slot) {
        List<Candidate<P>> usable = new ArrayList<>();
        for (Candidate<P> candidate : list) {
            if (!slot.excludes(candidate.tag())) {
                usable.add(candidate);
            }
        }
        if (usable.isEmpty()) {
            throw noneLeft(slot);
        }
        return new Candidates<>(usable, listed, notDeterministic, tooLarge, limitBytes);
    }

    @Nullable
    Candidate<P> find(String tag) {
        for (Candidate<P> candidate : list) {
            if (candidate.tag().equals(tag)) {
                return candidate;
            }
        }
        return null;
    }

    PlanException noneLeft(Slot slot) {
        return new PlanException(
                "No plan works for " + slot.key + ": of " + listed + " candidates, " + tooLarge
                        + " need more workspace, " + notDeterministic + " are not deterministic and "
                        + (listed - tooLarge - notDeterministic) + " failed. Raise the workspace limit, now "
                        + limitBytes + " bytes" + (notDeterministic > 0 ? ", or turn deterministic mode off." : "."),
                slot.forgetFailures());
    }

    private static long freeBytes(PlanOptions options) {
        LongSupplier freeMemory = options.freeMemory;
        if (freeMemory != null) {
            return Math.max(0, freeMemory.getAsLong());
        }
        Runtime runtime = Runtime.getRuntime();
        return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    }
}
