package dev.lungo.runtime.plans;

/** How a plan was chosen. A later constant replaces an earlier one, never the reverse. */
public enum PlanOrigin {
    /** The first usable candidate. */
    HEURISTIC,
    /** The winner of a search, in this process or an earlier one. */
    MEASURED,
    /** Pinned in the store, or {@linkplain PlanCache#adopt adopted}. */
    PINNED
}
