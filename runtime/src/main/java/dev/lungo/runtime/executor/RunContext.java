package dev.lungo.runtime.executor;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What a thunk sees of its run. Keep neither it nor its addresses after the thunk's completion has ended. */
public abstract sealed class RunContext permits Run, Sandbox {
    RunContext() {}

    /**
     * The address of the first byte of a declared use, or of a part of one. Allocates nothing. Ask at every
     * execution: checking mode moves the bytes.
     */
    public abstract long address(BufferUse use);

    /** The bytes of a declared use, or of a part of one, as a segment of just that length. */
    public abstract MemorySegment memory(BufferUse use);

    /** As {@link WorkerPool#parallelFor} on the run's pool; without a pool, a plain loop in lane 0. */
    public final void parallelFor(int chunks, WorkerPool.Loop body) {
        WorkerPool pool = run().options().pool();
        if (pool == null) {
            WorkerPool.runInline(chunks, body);
        } else {
            pool.parallelFor(chunks, body);
        }
    }

    /** Every lane that {@link #parallelFor} passes is below this. */
    public final int lanes() {
        WorkerPool pool = run().options().pool();
        return pool == null ? 1 : pool.size();
    }

    /** Differs from that of every other run in this JVM. */
    public final long runId() {
        return run().id();
    }

    public final int device() {
        return run().options().device();
    }

    /** Where the run sends work for other threads, or null if it has no other thread. */
    public final @Nullable Executor runner() {
        return run().options().runner();
    }

    /** How many threads besides the caller the run tries to stay within, nested lists included. */
    public final int workerBudget() {
        return run().options().maxWorkers();
    }

    /** Whether the run has failed, was cancelled or is past its deadline. A long thunk may poll this and give up. */
    public final boolean aborted() {
        return run().failure() != null;
    }

    abstract Run run();

    /** The value of a one-byte or four-byte use. */
    abstract int readSelector(BufferUse use);
}
