package dev.lungo.bench;

import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.executor.internal.ReadyQueue;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Filling a ready queue and emptying it again. Times are for all the entries. */
@SuppressWarnings("NullAway.Init")
public class QueueBenchmark extends Suite {
    @Param({"FIFO", "LIFO", "PRIORITY"})
    public ExecutorOptions.Queue kind;

    @Param({"1", "2", "4", "8", "16"})
    public int entries;

    private ReadyQueue queue;
    private ReadyQueue half;

    @Setup
    public void build() {
        long[] priorities = new Random(1).longs(512, 0, 100).toArray();
        queue = new ReadyQueue(kind, priorities, priorities);
        half = queue.emptyOfSameKind();
    }

    @Benchmark
    public int pushThenPop() {
        fill();
        return popAll(queue);
    }

    /** Both halves are popped afterwards, so the split costs this less {@link #pushThenPop}. */
    @Benchmark
    public int pushThenPopHalf() {
        fill();
        queue.popHalfInto(half);
        return popAll(queue) + popAll(half);
    }

    private void fill() {
        for (int node = 0; node < entries; node++) {
            queue.push(node);
        }
    }

    private static int popAll(ReadyQueue from) {
        int sum = 0;
        while (!from.isEmpty()) {
            sum += from.pop();
        }
        return sum;
    }
}
