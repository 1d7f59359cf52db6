package dev.lungo.runtime.plans;

/** What {@link PlanContext#getOrTune} does on a miss. Stored and pinned choices are used in every mode. */
public enum PlanMode {
    /** Use the first candidate, and record the key for later tuning. */
    HEURISTIC,
    /** Search on the calling thread. */
    TUNE,
    /** Fail and name the key. */
    FROZEN
}
