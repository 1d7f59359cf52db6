package dev.lungo.runtime.plans;

/**
 * Counts since the start or the last clean.
 *
 * @param size the keys that have a choice now
 * @param hits the lookups that found a choice, in memory or in the store
 * @param misses the lookups that found none
 * @param searches the searches begun
 * @param evictions the keys dropped to stay within the capacity
 */
public record PlanStatistics(int size, long hits, long misses, long searches, long evictions) {
    /** Hits over lookups, and 0 before any lookup. */
    public double hitRate() {
        return hits == 0 ? 0 : (double) hits / (hits + misses);
    }
}
