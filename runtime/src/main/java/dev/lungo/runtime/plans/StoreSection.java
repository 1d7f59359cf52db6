package dev.lungo.runtime.plans;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the store holds for one machine and thread count, in the file's order.
 *
 * @param plans the measured choices
 * @param pins the pinned tags, which override measured choices; a pinned key need not have been measured
 * @param misses the keys that wait to be tuned
 */
public record StoreSection(Machine machine, List<StoredPlan> plans, Map<PlanKey, String> pins, List<PlanKey> misses) {
    public StoreSection {
        plans = List.copyOf(plans);
        pins = Collections.unmodifiableMap(new LinkedHashMap<>(pins));
        misses = List.copyOf(misses);
    }
}
