package dev.lungo.runtime.recording;

/** What a record is. */
public enum Kind {
    OPERATION,
    /** An operation whose subject is a {@link ThunkLabel} or a {@link Workload}, and whose note is its plan. */
    THUNK,
    ANNOTATION,
    INSTANT,
    /** A parallel loop's launch, from the start of its preparation; then its own thread's share, and its wait. */
    LOOP,
    /** Another thread's share of a parallel loop. */
    KERNEL,
    /** A thread waits for others to finish a run. */
    WAIT;

    public boolean isOperation() {
        return this == OPERATION || this == THUNK;
    }
}
