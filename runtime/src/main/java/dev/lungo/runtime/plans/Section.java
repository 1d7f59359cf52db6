package dev.lungo.runtime.plans;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** The entries under one header of the store. Past a bound, the oldest goes. Not thread-safe. */
final class Section {
    static final int MAX_PLANS = 8192;
    static final int MAX_MISSES = 4096;

    final List<String> comments = new ArrayList<>();
    final Map<PlanKey, String> pins = new LinkedHashMap<>();
    final SequencedMap<PlanId, StoredPlan> plans = new LinkedHashMap<>();
    final SequencedSet<PlanKey> misses = new LinkedHashSet<>();

    /** A key, and the settings that decide which candidates could compete for it. */
    record PlanId(PlanKey key, boolean deterministic, long workspaceLimitBytes) {
        static PlanId of(StoredPlan plan) {
            return new PlanId(plan.key(), plan.deterministic(), plan.workspaceLimitBytes());
        }

        // A record's own equals and hashCode are linked on first use, which would slow every start.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof PlanId id
                    && key.equals(id.key)
                    && deterministic == id.deterministic
                    && workspaceLimitBytes == id.workspaceLimitBytes;
        }

        @Override
        public int hashCode() {
            return key.hashCode();
        }
    }

    void put(StoredPlan plan) {
        plans.put(PlanId.of(plan), plan);
        misses.remove(plan.key());
        if (plans.size() > MAX_PLANS) {
            plans.pollFirstEntry();
        }
    }

    void pin(PlanKey key, String tag) {
        pins.put(key, tag);
        misses.remove(key);
    }

    boolean addMiss(PlanKey key) {
        boolean added = misses.add(key);
        if (misses.size() > MAX_MISSES) {
            misses.removeFirst();
        }
        return added;
    }

    /** Adds what this section lacks, and returns the number of plans and pins among it. */
    int absorb(Section other) {
        int added = absorbPins(other);
        for (Map.Entry<PlanId, StoredPlan> plan : other.plans.entrySet()) {
            if (!plans.containsKey(plan.getKey())) {
                put(plan.getValue());
                added++;
            }
        }
        absorbMisses(other.misses);
        return added;
    }

    /** Takes over from other versions on this machine: their pins hold, and what they timed is to be timed again. */
    void inherit(Section outdated) {
        comments.addAll(outdated.comments);
        absorbPins(outdated);
        absorbMisses(outdated.measuredKeys());
        absorbMisses(outdated.misses);
    }

    private int absorbPins(Section other) {
        int added = 0;
        for (Map.Entry<PlanKey, String> pin : other.pins.entrySet()) {
            if (!pins.containsKey(pin.getKey())) {
                pin(pin.getKey(), pin.getValue());
                added++;
            }
        }
        return added;
    }

    private void absorbMisses(SequencedSet<PlanKey> keys) {
        SequencedSet<PlanKey> measured = measuredKeys();
        for (PlanKey key : keys) {
            if (!measured.contains(key) && !pins.containsKey(key)) {
                addMiss(key);
            }
        }
    }

    private SequencedSet<PlanKey> measuredKeys() {
        SequencedSet<PlanKey> keys = new LinkedHashSet<>();
        for (PlanId id : plans.keySet()) {
            keys.add(id.key());
        }
        return keys;
    }
}
