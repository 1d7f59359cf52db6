package dev.lungo.runtime.collectives;

import java.util.List;

/**
 * An entry of a flight recorder. A call's other sequence number is that of the next call of the other kind.
 *
 * @param whole false if the call had more tensors than an entry holds, and {@code signature} lacks them
 * @param epochMicros when it reached each state, or 0
 */
record RecordedCall(
        long id,
        long group,
        long collectiveSequence,
        long pointToPointSequence,
        Signature signature,
        boolean whole,
        State state,
        long[] epochMicros,
        long timeoutMillis,
        String label,
        List<String> stack) {
    enum State {
        // Flight recorders store times in this order, and their dumps store these names: change neither.
        SCHEDULED,
        STARTED,
        COMPLETED
    }

    boolean isCollective() {
        return signature.operation().isCollective();
    }

    @Override
    public String toString() {
        return (isCollective() ? "collective " + collectiveSequence : "point-to-point call " + pointToPointSequence)
                + ": " + signature + (label.isEmpty() ? "" : " (" + label + ")") + ", " + Texts.lower(state);
    }
}
