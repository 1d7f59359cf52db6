package dev.lungo.runtime.plans;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A measured choice in the store. It is used only under the deterministic mode and workspace limit that it was measured
 * under.
 *
 * @param nanos the winner's median time
 * @param wins the searches that it won
 * @param candidateNanos the median time of each candidate that passed the check, by tag, in the heuristic's order
 */
public record StoredPlan(
        PlanKey key,
        String tag,
        long workspaceBytes,
        long nanos,
        int wins,
        boolean deterministic,
        long workspaceLimitBytes,
        Map<String, Long> candidateNanos) {

    public StoredPlan {
        candidateNanos = Collections.unmodifiableMap(new LinkedHashMap<>(candidateNanos));
    }
}
