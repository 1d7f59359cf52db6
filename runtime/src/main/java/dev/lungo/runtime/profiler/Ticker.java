package dev.lungo.runtime.profiler;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The background thread. It runs only while there is a capture or a watched file. */
final class Ticker {
    /** What a tick gives when nothing is left to do. */
    static final long IDLE = -1;

    private final LongSupplier tick;
    private final AtomicBoolean due = new AtomicBoolean();
    private volatile @Nullable Thread thread;

    /** @param tick gives the nanoseconds until the next, or {@link #IDLE} */
    Ticker(LongSupplier tick) {
        this.tick = tick;
    }

    synchronized void start() {
        if (thread == null) {
            thread = Thread.ofPlatform()
                    .name("lungo-profiler")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .start(this::loop);
        }
        wake();
    }

    void wake() {
        due.set(true);
        LockSupport.unpark(thread);
    }

    private void loop() {
        while (true) {
            due.set(false);
            long nanos = tickOnce();
            if (nanos == IDLE && retire()) {
                return;
            }
            // A tick that waits for a lock can use up the permit.
            if (!due.get()) {
                LockSupport.parkNanos(this, nanos);
                boolean _ = Thread.interrupted();
            }
        }
    }

    private long tickOnce() {
        try {
            return tick.getAsLong();
        } catch (RuntimeException | Error e) {
            Findings.logger().log(System.Logger.Level.WARNING, "The profiler's thread met a failure.", e);
            return Schedule.SECOND;
        }
    }

    private synchronized boolean retire() {
        if (due.get()) {
            return false;
        }
        thread = null;
        return true;
    }
}
