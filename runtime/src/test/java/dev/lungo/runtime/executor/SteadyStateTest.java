package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.HEAVY_NANOS;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a warm executor costs in memory and time. The timings need two idle CPUs. */
@Tag("long")
class SteadyStateTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final WorkerPool.Loop NOTHING = (_, _) -> {};

    private long spentOnAsking;

    private static long[] callerAndWorkers() {
        Stream<Thread> workers = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("lungo-worker"));
        return Stream.concat(Stream.of(Thread.currentThread()), workers)
                .mapToLong(Thread::threadId)
                .toArray();
    }

    private static void repeat(int times, Runnable action) {
        for (int i = 0; i < times; i++) {
            action.run();
        }
    }

    /** The least of several windows: a pooled object is made whenever overlap reaches a new peak, which is rare. */
    private long leastBytesPerWindow(Runnable action) {
        long[] threads = callerAndWorkers();
        long least = Long.MAX_VALUE;
        for (int window = 0; window < 10 && least > 0; window++) {
            long bytes = -allocatedBytes(threads);
            repeat(300, action);
            least = Math.min(least, bytes + allocatedBytes(threads));
        }
        return least;
    }

    /** Leaves out what asking about other threads allocates on this one. */
    private long allocatedBytes(long[] threads) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        long others = 0;
        for (int i = 1; i < threads.length; i++) {
            others += THREADS.getThreadAllocatedBytes(threads[i]);
        }
        long total = before - spentOnAsking + others;
        spentOnAsking += THREADS.getCurrentThreadAllocatedBytes() - before;
        return total;
    }

    private static long bestNanos(int times, Runnable action) {
        long best = Long.MAX_VALUE;
        for (int window = 0; window < 15; window++) {
            long start = System.nanoTime();
            repeat(times, action);
            best = Math.min(best, (System.nanoTime() - start) / times);
        }
        return best;
    }

    private static TestThunk kernel(int input, int output) {
        BufferUse use = BufferUse.write(0, 8L * output, 8);
        return thunk("kernel").reads(input).uses(use).costs(HEAVY_NANOS).does(context -> {
            context.address(use);
            context.parallelFor(4, NOTHING);
        });
    }

    /** Forks, joins, a pending collective, a blocking thunk and nested lists. */
    private static List<Thunk> step() {
        Completion transfer = Completion.pending();
        Resource world = Resource.communicator("world", _ -> {});
        List<Thunk> layer = List.of(
                kernel(0, 1),
                kernel(0, 2).blocking(),
                kernel(0, 3),
                thunk("send").reads(1).writes(4).writes(world).foreign().starts(_ -> transfer.reset()),
                thunk("deliver").writes(world).does(_ -> transfer.complete()),
                kernel(4, 0).reads(2, 3));
        List<Thunk> thunks = new ArrayList<>(layer);
        thunks.add(Thunks.repeat("layers", 3, layer));
        thunks.add(Thunks.conditional("if", BufferUse.read(0, 0, 4), List.of(layer)));
        return thunks;
    }

    @ParameterizedTest
    @CsvSource({
        "1,true,false",
        "1,false,false",
        "2,true,false",
        "2,false,false",
        "8,true,false",
        "8,false,false",
        "2,false,true"
    })
    void runAllocatesNothingOnAnyThread(int threads, boolean sequential, boolean deadline) {
        ThunkExecutor executor = ThunkExecutor.of(
                step(), ExecutorOptions.builder().sequential(sequential).build());
        assertThat(executor.isSequential()).isEqualTo(sequential);
        Buffers buffers = page();
        try (WorkerPool pool = new WorkerPool(threads)) {
            RunOptions.Builder builder = RunOptions.builder().pool(pool);
            RunOptions options = (deadline ? builder.deadline(Duration.ofMinutes(5)) : builder).build();
            assertThat(leastBytesPerWindow(() -> executor.run(buffers, options)))
                    .isZero();
        }
    }

    @Test
    void measurementSeesOneSmallObjectOnAWorker() {
        AtomicReference<Object> made = new AtomicReference<>();
        Runnable make = () -> made.set(new Object());
        try (WorkerPool pool = new WorkerPool(2)) {
            long bytes = leastBytesPerWindow(() -> {
                pool.execute(make);
                while (made.getAndSet(null) == null) {
                    Thread.onSpinWait();
                }
            });
            assertThat(bytes).isGreaterThanOrEqualTo(300 * 8);
        }
    }

    @Test
    void loopDispatchTakesLessThanAMicrosecond() {
        try (WorkerPool pool = new WorkerPool(2)) {
            assertThat(bestNanos(100_000, () -> pool.parallelFor(2, NOTHING))).isLessThan(1000);
        }
    }

    @Test
    void fourThreadsForEachCpuCostAtMostTwice() {
        int cpus = Runtime.getRuntime().availableProcessors();
        assertThat(busyLoopNanos(4 * cpus, 4 * cpus)).isLessThan(2 * busyLoopNanos(cpus, 4 * cpus));
    }

    private static long busyLoopNanos(int threads, int chunks) {
        long[] sink = new long[16 * threads];
        WorkerPool.Loop work = (chunk, lane) -> {
            long value = chunk;
            for (int i = 0; i < 3000; i++) {
                value = (value ^ (value >>> 7)) * 31 + i;
            }
            sink[16 * lane] += value;
        };
        try (WorkerPool pool = new WorkerPool(threads)) {
            return bestNanos(2000, () -> pool.parallelFor(chunks, work));
        }
    }

    @Test
    void idlePoolUsesNoCpu() {
        try (WorkerPool pool = new WorkerPool(4)) {
            pool.parallelFor(100, NOTHING);
            long[] threads = callerAndWorkers();
            long[] workers = Arrays.copyOfRange(threads, 1, threads.length);
            long before = Arrays.stream(THREADS.getThreadCpuTime(workers)).sum();
            Completion.pending().await(Duration.ofSeconds(1));
            assertThat(workers).hasSize(3);
            assertThat(Arrays.stream(THREADS.getThreadCpuTime(workers)).sum() - before)
                    .isLessThan(20_000_000);
        }
    }
}
