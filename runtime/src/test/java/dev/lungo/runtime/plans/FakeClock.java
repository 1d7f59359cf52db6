package dev.lungo.runtime.plans;

import java.util.concurrent.atomic.AtomicLong;

/** Moves only when a fake plan runs. */
final class FakeClock implements SearchClock {
    final AtomicLong now = new AtomicLong(Long.MAX_VALUE - 1_000_000); // Wraps, as System.nanoTime may.
    final AtomicLong collections = new AtomicLong();

    @Override
    public long nanos() {
        return now.get();
    }

    @Override
    public long pauses() {
        return collections.get();
    }
}
