package dev.lungo.runtime.plans;

/** Counts since the start or the last clean. */
public sealed interface PlanStatistics permits Counts {
    /** The keys that have a choice now. */
    int size();

    /** The lookups that found a choice, in memory or in the store. */
    long hits();

    /** The lookups that found none. */
    long misses();

    /** The searches begun. */
    long searches();

    /** The keys dropped to stay within the capacity. */
    long evictions();

    /** Hits over lookups, and 0 before any lookup. */
    default double hitRate() {
        return hits() == 0 ? 0 : (double) hits() / (hits() + misses());
    }
}
