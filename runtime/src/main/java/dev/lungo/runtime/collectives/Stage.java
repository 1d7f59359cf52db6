package dev.lungo.runtime.collectives;

import java.util.List;

/** A part of a call that waits for packets. It is used only under its endpoint's lock. */
interface Stage {
    /**
     * Does what can be done now, and says whether that was all.
     *
     * @throws Fault if the group must fail
     */
    boolean advance(long nowNanos);

    /** The ranks that it waits for, as the whole job numbers them. */
    List<Integer> missing();

    /** The rank in the group from which the last packet came. */
    default int source() {
        return Signature.NONE;
    }

    /** When its timeout passes. */
    default long deadlineNanos(long startNanos, long timeoutNanos) {
        return startNanos + timeoutNanos;
    }

    /** Those of the missing ranks that an error should name. */
    default List<Integer> blamed(List<Integer> missing) {
        return missing;
    }

    /** What is wrong, to follow the name of a group and its call. */
    final class Fault extends RuntimeException {
        Fault(String message) {
            super(message, null, false, false);
        }
    }
}
