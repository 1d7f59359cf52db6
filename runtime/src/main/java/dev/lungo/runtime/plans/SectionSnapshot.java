package dev.lungo.runtime.plans;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

record SectionSnapshot(Machine machine, List<StoredPlan> plans, Map<PlanKey, String> pins, List<PlanKey> misses)
        implements StoreSection {
    SectionSnapshot {
        plans = List.copyOf(plans);
        pins = Collections.unmodifiableMap(new LinkedHashMap<>(pins));
        misses = List.copyOf(misses);
    }
}
