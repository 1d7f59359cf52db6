package dev.lungo.runtime.executor;

import org.jspecify.annotations.Nullable;

/** Keeps a faulty listener from unwinding a worker loop, which would leave its run hanging. */
record GuardedListener(RunListener listener) implements RunListener {
    @Override
    public long thunkStarted(Thunk thunk, long runId, int device) {
        try {
            return listener.thunkStarted(thunk, runId, device);
        } catch (Throwable thrown) {
            return ignore(thrown);
        }
    }

    @Override
    public void thunkEnded(long link, @Nullable Throwable failure) {
        try {
            listener.thunkEnded(link, failure);
        } catch (Throwable thrown) {
            ignore(thrown);
        }
    }

    @Override
    public long workerStarted(long runId, int device) {
        try {
            return listener.workerStarted(runId, device);
        } catch (Throwable thrown) {
            return ignore(thrown);
        }
    }

    @Override
    public void workerEnded(long link) {
        try {
            listener.workerEnded(link);
        } catch (Throwable thrown) {
            ignore(thrown);
        }
    }

    private static long ignore(Throwable thrown) {
        Log.warn("A run listener threw.", thrown);
        return 0;
    }
}
