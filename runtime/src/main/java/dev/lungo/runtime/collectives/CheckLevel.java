package dev.lungo.runtime.collectives;

/** How much a {@link CheckedGroup} compares before data moves. Every wait has a deadline at every level. */
public enum CheckLevel {
    OFF,
    /** One exchange for all the calls that are given to {@link CheckedGroup#checkStep}. */
    STEP,
    /** One for each call. */
    STRICT
}
