package dev.lungo.runtime.plans;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

record Winner(
        PlanKey key,
        String tag,
        long workspaceBytes,
        long nanos,
        int wins,
        boolean deterministic,
        long workspaceLimitBytes,
        Map<String, Long> candidateNanos)
        implements StoredPlan {

    Winner {
        candidateNanos = Collections.unmodifiableMap(new LinkedHashMap<>(candidateNanos));
    }
}
