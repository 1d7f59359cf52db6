package dev.lungo.cpu.kernel;

import dev.lungo.runtime.executor.WorkerPool;

/** Runs a loop's chunks on whatever threads there are, and returns when all have ended. */
public interface Parallel {
    void forEach(int chunks, WorkerPool.Loop body);
}
