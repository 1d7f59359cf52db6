package dev.lungo.runtime.plans;

/**
 * The state of all caches at the end of one step of the tuning window.
 *
 * @param step counted from 1
 * @param size the keys that had a choice
 * @param stepHitRate over this step's lookups, and 0 if it had none
 * @param overallHitRate over all lookups so far
 */
public record WindowStep(long step, int size, double stepHitRate, double overallHitRate) {}
