package dev.lungo.runtime.executor;

/** What a thunk does with a range or a resource. */
public enum Access {
    READ,
    /** Writes, and may also read. */
    WRITE
}
