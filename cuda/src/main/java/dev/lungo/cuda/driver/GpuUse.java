package dev.lungo.cuda.driver;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A stretch in which a thread calls the driver, and at whose end its work is done. Any number may run at once. */
public final class GpuUse implements AutoCloseable {
    private static final GpuUse SHARED = new GpuUse();

    /** Fair, so that steps which follow each other without a pause do not keep the tracer out. */
    private static final ReadWriteLock LOCK = new ReentrantReadWriteLock(true);

    /** A use that has begun may wait for one that has not, as ranks do, so those are let through now and then. */
    private static final long ATTEMPT_MILLIS = 50;

    private GpuUse() {}

    /** The same thread must close it. */
    public static GpuUse begin() {
        LOCK.readLock().lock();
        return SHARED;
    }

    /** Runs the action while no use is open, unless that takes too long to come about. Says whether it ran. */
    public static boolean whileIdle(Duration patience, Runnable action) {
        try {
            long start = System.nanoTime();
            while (!LOCK.writeLock().tryLock(ATTEMPT_MILLIS, TimeUnit.MILLISECONDS)) {
                if (System.nanoTime() - start > patience.toNanos()) {
                    return false;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
        try {
            action.run();
            return true;
        } finally {
            LOCK.writeLock().unlock();
        }
    }

    @Override
    public void close() {
        LOCK.readLock().unlock();
    }
}
