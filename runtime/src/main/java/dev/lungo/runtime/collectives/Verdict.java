package dev.lungo.runtime.collectives;

/** The first problem that a job's flight recorders show. More may be added. */
public enum Verdict {
    NO_PROBLEM,
    MISSING_RANKS,
    OPERATION_MISMATCH,
    SIZE_MISMATCH,
    TYPE_MISMATCH,
    STATE_MISMATCH,
    /** A call is unfinished, but the records at hand do not tell why. */
    UNDECIDED
}
