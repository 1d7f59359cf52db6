package dev.lungo.runtime.plans;

/** How {@link PlanCache#tune} ended. */
public enum TuneOutcome {
    /** A winner was measured and is now the choice. */
    TUNED,
    /** The key had a measured or pinned choice, so nothing was searched. */
    ALREADY_SETTLED,
    /** A budget ran out, the thread was interrupted, or GC pauses spoiled the samples. The key remains a miss. */
    OUT_OF_TIME
}
