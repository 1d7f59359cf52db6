package dev.lungo.runtime.plans;

import java.util.List;
import java.util.Map;

/** What the store holds for one machine and thread count, in the file's order. */
public sealed interface StoreSection permits SectionSnapshot {
    Machine machine();

    /** The measured choices. */
    List<StoredPlan> plans();

    /** The pinned tags, which override measured choices. A pinned key need not have been measured. */
    Map<PlanKey, String> pins();

    /** The keys that wait to be tuned. */
    List<PlanKey> misses();
}
