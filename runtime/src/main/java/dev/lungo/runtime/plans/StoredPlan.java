package dev.lungo.runtime.plans;

import java.util.Map;

/**
 * A measured choice in the store. It is used only under the deterministic mode and workspace limit that it was measured
 * under.
 */
public sealed interface StoredPlan permits Winner {
    PlanKey key();

    String tag();

    long workspaceBytes();

    /** Its median time. */
    long nanos();

    /** The searches that it won. */
    int wins();

    boolean deterministic();

    long workspaceLimitBytes();

    /** The median time of each candidate that passed the check, by tag, in the heuristic's order. */
    Map<String, Long> candidateNanos();
}
