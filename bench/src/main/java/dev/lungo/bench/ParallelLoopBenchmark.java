package dev.lungo.bench;

import dev.lungo.runtime.executor.WorkerPool;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** What a parallel loop costs beyond its work. Times are for one loop with a chunk for each thread. */
@SuppressWarnings("NullAway.Init")
public class ParallelLoopBenchmark extends Suite {
    private static final long CHUNK_NANOS = 2_000;

    @Param({"1", "2", "8"})
    public int threads;

    private WorkerPool pool;

    @Setup
    public void open() {
        pool = new WorkerPool(threads);
    }

    @TearDown
    public void close() {
        pool.close();
    }

    /** The caller often takes every chunk before a worker arrives, so this is the cost of posting a loop. */
    @Benchmark
    public void emptyChunks() {
        pool.parallelFor(threads, (_, _) -> {});
    }

    /** With a CPU for each thread, whatever exceeds two microseconds is the round trip to the workers. */
    @Benchmark
    public void chunksOfTwoMicroseconds() {
        pool.parallelFor(threads, (_, _) -> {
            long start = System.nanoTime();
            while (System.nanoTime() - start < CHUNK_NANOS) {
                Thread.onSpinWait();
            }
        });
    }
}
