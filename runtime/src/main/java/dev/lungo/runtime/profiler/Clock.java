package dev.lungo.runtime.profiler;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A test replaces this. */
interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public long epochNanos() {
            return ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
        }
    };

    /** Never goes back. */
    long nanos();

    long epochNanos();
}
