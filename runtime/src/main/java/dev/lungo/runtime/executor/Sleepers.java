package dev.lungo.runtime.executor;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The parked threads of a pool, one seat for each lane. A thread sits down and then looks for work once more; a
 * publisher shows its work and then looks at the seats. So one of the two always sees the other.
 */
final class Sleepers {
    private final AtomicReferenceArray<@Nullable Thread> seats;
    private final AtomicInteger count = new AtomicInteger();

    Sleepers(int lanes) {
        seats = new AtomicReferenceArray<>(lanes);
    }

    int count() {
        return count.get();
    }

    /** Threads from outside the pool share seat 0. One that finds it taken sleeps without being asked to help. */
    void sit(int lane) {
        if (seats.compareAndSet(lane, null, Thread.currentThread())) {
            count.incrementAndGet();
        }
    }

    void leave(int lane) {
        if (seats.compareAndSet(lane, Thread.currentThread(), null)) {
            count.decrementAndGet();
        }
    }

    /** Returns whether the seat's thread was woken by this call. */
    boolean wake(int lane) {
        Thread sleeper = seats.get(lane);
        if (sleeper == null || !seats.compareAndSet(lane, sleeper, null)) {
            return false;
        }
        count.decrementAndGet();
        LockSupport.unpark(sleeper);
        return true;
    }
}
