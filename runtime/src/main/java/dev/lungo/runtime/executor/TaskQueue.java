package dev.lungo.runtime.executor;

import java.util.ArrayDeque;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** A pool's tasks, oldest first. Spinning threads read only {@link #isEmpty}, which takes no lock. */
final class TaskQueue {
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private volatile int size;
    private volatile boolean closed;

    boolean isEmpty() {
        return size == 0;
    }

    boolean isClosed() {
        return closed;
    }

    synchronized void close() {
        closed = true;
    }

    void requireOpen() {
        if (closed) {
            throw new RejectedExecutionException("The worker pool has been closed. Make a new one.");
        }
    }

    synchronized void add(Runnable task) {
        requireOpen();
        tasks.add(task);
        size = tasks.size();
    }

    synchronized @Nullable Runnable poll() {
        Runnable task = tasks.poll();
        size = tasks.size();
        return task;
    }

    /** Takes the oldest task of one run. Rotates the queue once, because an iterator would be an allocation. */
    synchronized @Nullable Runnable poll(Run run, long runId) {
        Runnable found = null;
        for (int left = tasks.size(); left > 0; left--) {
            Runnable task = tasks.remove();
            if (found == null && task instanceof Run.Task own && own.belongsTo(run, runId)) {
                found = task;
            } else {
                tasks.add(task);
            }
        }
        size = tasks.size();
        return found;
    }
}
