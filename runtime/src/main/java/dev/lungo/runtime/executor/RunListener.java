package dev.lungo.runtime.executor;

import org.jspecify.annotations.Nullable;

/**
 * Traces runs. Calls come from many threads at once, and all precede the end of their run. Each start returns a link,
 * any value that the listener likes, which comes back with the matching end. An exception is logged and ignored.
 */
public interface RunListener {
    /** On the thread that is about to execute the thunk. Skipped thunks are not reported. */
    long thunkStarted(Thunk thunk, long runId, int device);

    /** When the thunk has really ended: for a pending one, on the thread that completes it. */
    void thunkEnded(long link, @Nullable Throwable failure);

    /** A thread begins to take thunks of one list. */
    default long workerStarted(long runId, int device) {
        return 0;
    }

    /** On the thread of the matching {@link #workerStarted}. */
    default void workerEnded(long link) {}
}
