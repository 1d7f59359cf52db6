package dev.lungo.runtime.plans;

/** The state of all caches at the end of one step of the tuning window. */
public sealed interface WindowStep permits StepRates {
    /** Counted from 1. */
    long step();

    /** The keys that had a choice. */
    int size();

    /** Over this step's lookups, and 0 if it had none. */
    double stepHitRate();

    /** Over all lookups so far. */
    double overallHitRate();
}
