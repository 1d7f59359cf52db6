package dev.lungo.app.trace;

/** How much time some intervals cover together. They must come in the order of their starts. */
final class Union {
    private long nanos;
    private long end = Long.MIN_VALUE;

    void add(long from, long to) {
        if (to > end) {
            nanos += to - Math.max(from, end);
            end = to;
        }
    }

    long nanos() {
        return nanos;
    }

    /** For an instant at or after the last start. */
    long nanosBefore(long instant) {
        return end > instant ? nanos - (end - instant) : nanos;
    }
}
