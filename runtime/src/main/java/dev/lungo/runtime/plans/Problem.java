package dev.lungo.runtime.plans;

import java.util.List;

/** An operation with given shapes and types, for which a plan of type {@code P} is wanted. */
public interface Problem<P> {
    /** Called on every lookup: return a key made beforehand, and a hit allocates nothing. */
    PlanKey key();

    /**
     * The candidates in a fixed order, the heuristic's choice first and general fallbacks last. The order also breaks
     * ties. Not called when the context already holds the chosen plan.
     */
    List<Candidate<P>> candidates();

    /** Prepares inputs and scratch outputs. Called only for a search, which closes the trial when it ends. */
    Trial<P> openTrial();
}
