package dev.lungo.runtime.executor;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Something that one thread waits for, and the tasks that it may run meanwhile. */
abstract class Wait {
    private volatile @Nullable Thread sleeper;

    abstract boolean isOver();

    boolean hasTask() {
        return false;
    }

    /** Returns whether there was one to run. */
    boolean runTask() {
        return false;
    }

    /** Call after changing what {@link #isOver} or {@link #hasTask} says. A needless call is harmless. */
    final void wake() {
        LockSupport.unpark(sleeper);
    }

    /** If this says no, the thread will ask {@link #hasTask} again before it parks. */
    final boolean isAsleep() {
        return sleeper != null;
    }

    /** Parks at most once. Returns whether the thread was interrupted, and clears that so it can park again. */
    final boolean sleep() {
        sleeper = Thread.currentThread();
        if (!isOver() && !hasTask()) {
            LockSupport.park(this);
        }
        sleeper = null;
        return Thread.interrupted();
    }

    /** Waits without a pool to help. */
    final void sleepUntilOver() {
        boolean interrupted = false;
        while (!isOver()) {
            interrupted |= sleep();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
