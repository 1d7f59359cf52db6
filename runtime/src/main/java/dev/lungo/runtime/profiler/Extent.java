package dev.lungo.runtime.profiler;

/** From the earliest start to the latest end of some events. */
final class Extent {
    long startNanos = Long.MAX_VALUE;
    long endNanos = Long.MIN_VALUE;
    long count;

    void cover(long start, long end) {
        startNanos = Math.min(startNanos, start);
        endNanos = Math.max(endNanos, end);
        count++;
    }
}
