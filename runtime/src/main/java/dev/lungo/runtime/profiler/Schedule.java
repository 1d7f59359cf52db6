package dev.lungo.runtime.profiler;

import java.util.OptionalLong;

/**
 * When an on-demand capture warms up, starts and ends: in iterations, or in nanoseconds of the monotonic clock.
 * Devices get ready on another thread, so a warm-up lasts at least one iteration or one second.
 */
record Schedule(boolean byIteration, long warmUp, long start, long length, OptionalLong startEpochMillis) {
    static final long SECOND = 1_000_000_000;

    private static final long MILLISECOND = 1_000_000;

    /**
     * @param iteration the last one to have begun, or -1
     * @throws IllegalStateException with the reason for which the request is refused
     */
    static Schedule of(CaptureRequest request, Clock clock, long iteration) {
        if (!request.isOn(RequestKey.ACTIVITIES_ENABLED)) {
            throw new IllegalStateException("ACTIVITIES_ENABLED is false.");
        }
        return request.byIteration() ? byIteration(request, iteration) : byTime(request, clock);
    }

    private static Schedule byIteration(CaptureRequest request, long iteration) {
        long count = request.number(RequestKey.ACTIVITIES_ITERATIONS, 0);
        if (count == 0) {
            throw new IllegalStateException("A capture of 0 iterations would be empty. Set ACTIVITIES_ITERATIONS.");
        }
        if (iteration < 0) {
            throw new IllegalStateException(
                    "No step has run yet, so a capture cannot go by iteration. Capture by time.");
        }
        long warmUp = Math.max(1, request.number(RequestKey.ACTIVITIES_WARMUP_ITERATIONS, 0));
        long start = request.number(RequestKey.PROFILE_START_ITERATION, 0);
        if (start - warmUp < iteration) {
            long multiple = request.number(RequestKey.PROFILE_START_ITERATION_ROUNDUP, 1);
            start = Math.ceilDiv(iteration + warmUp, multiple) * multiple;
        }
        return new Schedule(true, start - warmUp, start, count, OptionalLong.empty());
    }

    private static Schedule byTime(CaptureRequest request, Clock clock) {
        long warmUp = request.number(RequestKey.ACTIVITIES_WARMUP_PERIOD_SECS, 5) * SECOND;
        long epoch = clock.epochNanos();
        long startMillis = request.number(RequestKey.PROFILE_START_TIME, (epoch + warmUp + 2 * SECOND) / MILLISECOND);
        long delay = startMillis * MILLISECOND - epoch;
        if (delay < 0) {
            throw new IllegalStateException(
                    "PROFILE_START_TIME was " + -delay / MILLISECOND + " ms ago. It counts milliseconds of the epoch.");
        }
        if (delay < warmUp) {
            throw new IllegalStateException("PROFILE_START_TIME is " + delay / MILLISECOND
                    + " ms away, which is nearer than the warm-up of " + warmUp / SECOND + " s.");
        }
        long start = clock.nanos() + delay;
        return new Schedule(
                false,
                start - Math.max(warmUp, SECOND),
                start,
                request.duration().toNanos(),
                OptionalLong.of(startMillis));
    }
}
