package dev.lungo.runtime.recording;

/** What a record is. */
public enum Kind {
    OPERATION,
    /** An operation whose subject is a name or a {@link Workload}, and whose note is its kind or its plan. */
    THUNK,
    ANNOTATION,
    INSTANT,
    /** From the start of a parallel loop's preparation until its first chunk runs. */
    LAUNCH,
    /** One thread's share of a parallel loop. */
    KERNEL,
    /** A thread waits for others to finish a loop or a run. */
    WAIT;

    public boolean isOperation() {
        return this == OPERATION || this == THUNK;
    }
}
