package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.meet;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkerPoolTest {
    /** Believes that it has a CPU for each thread, so that all of them take part on a small machine too. */
    private static WorkerPool eagerPool(int threads) {
        return new WorkerPool(threads, threads);
    }

    /** Fails if a chunk is lost or repeated, or if two chunks hold one lane at once. */
    private static void checkedLoop(WorkerPool pool, int chunks, Runnable inside) {
        AtomicIntegerArray lanes = new AtomicIntegerArray(pool.size());
        int[] visits = new int[chunks];
        pool.parallelFor(chunks, (chunk, lane) -> {
            if (!lanes.compareAndSet(lane, 0, 1)) {
                throw new AssertionError("Lane " + lane + " is in use twice.");
            }
            inside.run();
            visits[chunk]++;
            lanes.set(lane, 0);
        });
        if (Arrays.stream(visits).anyMatch(count -> count != 1)) {
            throw new AssertionError("Visits per chunk: " + Arrays.toString(visits));
        }
    }

    private static Set<Thread> workersOf(WorkerPool pool) {
        Set<Thread> workers = ConcurrentHashMap.newKeySet();
        CountDownLatch all = new CountDownLatch(pool.size() - 1);
        for (int i = 1; i < pool.size(); i++) {
            pool.execute(() -> {
                workers.add(Thread.currentThread());
                meet(all);
            });
        }
        TestThunk.await(all);
        return workers;
    }

    private static void awaitParked(Thread thread) {
        while (thread.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
        }
    }

    @ParameterizedTest
    @CsvSource({"1,1", "2,2", "8,8", "8,2", "2,1"})
    void everyChunkRunsOnceInALaneOfItsOwn(int threads, int cpus) {
        AtomicInteger ran = new AtomicInteger();
        try (WorkerPool pool = new WorkerPool(threads, cpus)) {
            for (int loop = 0; loop < 20_000; loop++) {
                checkedLoop(pool, loop % 20, ran::incrementAndGet);
            }
        }
        assertThat(ran).hasValue(190_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void nestedLoopsFromManyCallersKeepTheirLanesApart(int threads) throws Exception {
        AtomicInteger ran = new AtomicInteger();
        try (WorkerPool pool = eagerPool(threads);
                ExecutorService outsiders = Executors.newFixedThreadPool(3)) {
            Runnable nest = () ->
                    checkedLoop(pool, 5, () -> checkedLoop(pool, 4, () -> checkedLoop(pool, 3, ran::incrementAndGet)));
            List<Future<?>> callers = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                callers.add(CompletableFuture.runAsync(nest, i % 2 == 0 ? outsiders : pool));
            }
            for (Future<?> caller : callers) {
                caller.get();
            }
        }
        assertThat(ran).hasValue(60_000);
    }

    @Test
    void loopsNestDeeperThanThereAreSlots() {
        AtomicInteger ran = new AtomicInteger();
        try (WorkerPool pool = eagerPool(2)) {
            descend(pool, 100, ran);
        }
        assertThat(ran).hasValue(100);
    }

    private static void descend(WorkerPool pool, int depth, AtomicInteger ran) {
        pool.parallelFor(depth == 0 ? 0 : 2, (chunk, _) -> {
            if (chunk == 0) {
                descend(pool, depth - 1, ran);
            } else {
                ran.incrementAndGet();
            }
        });
    }

    @Test
    void eachLaneGetsItsChunksInAscendingOrder() {
        try (WorkerPool pool = eagerPool(4)) {
            int[] last = {-1, -1, -1, -1};
            AtomicInteger outOfOrder = new AtomicInteger();
            pool.parallelFor(200_000, (chunk, lane) -> {
                outOfOrder.addAndGet(chunk > last[lane] ? 0 : 1);
                last[lane] = chunk;
            });
            assertThat(outOfOrder).hasValue(0);
            assertThat(last).contains(199_999);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 8})
    void idleWorkersParkAndAllWakeForALoop(int threads) {
        try (WorkerPool pool = eagerPool(threads)) {
            workersOf(pool).forEach(WorkerPoolTest::awaitParked);
            CountDownLatch all = new CountDownLatch(threads);
            Set<Integer> lanes = ConcurrentHashMap.newKeySet();
            pool.parallelFor(threads, (_, lane) -> {
                lanes.add(lane);
                meet(all);
            });
            assertThat(lanes).hasSize(threads);
        }
    }

    @Test
    void callerDoesNotWaitForABusyWorker() {
        CountDownLatch release = new CountDownLatch(1);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        try (WorkerPool pool = eagerPool(2)) {
            pool.execute(() -> TestThunk.await(release));
            while (!pool.tasks().isEmpty()) {
                Thread.onSpinWait();
            }
            pool.parallelFor(10, (_, _) -> threads.add(Thread.currentThread()));
            release.countDown();
        }
        assertThat(threads).containsExactly(Thread.currentThread());
    }

    @Test
    void threadWaitingForItsLoopHelpsAnother() {
        Thread caller = Thread.currentThread();
        CountDownLatch outer = new CountDownLatch(2);
        CountDownLatch inner = new CountDownLatch(2);
        try (WorkerPool pool = eagerPool(2)) {
            pool.parallelFor(2, (chunk, _) -> {
                meet(outer);
                if (chunk == 1) {
                    awaitParked(caller);
                    pool.parallelFor(2, (_, _) -> meet(inner));
                }
            });
        }
        assertThat(inner.getCount()).isZero();
    }

    @Test
    void threadWaitingForARunHelpsItsLoops() {
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch both = new CountDownLatch(2);
        Thunk kernel = thunk("kernel").does(context -> {
            started.countDown();
            context.parallelFor(2, (_, _) -> meet(both));
        });
        try (WorkerPool pool = eagerPool(2)) {
            RunHandle handle = ThunkExecutor.of(List.of(kernel))
                    .start(page(), RunOptions.builder().pool(pool).build());
            TestThunk.await(started);
            handle.await();
        }
        assertThat(both.getCount()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void exceptionSurfacesInTheCallerAfterClaimedChunksEnd(int failingChunk) {
        Thread caller = Thread.currentThread();
        CountDownLatch both = new CountDownLatch(2);
        CountDownLatch throwing = new CountDownLatch(1);
        AtomicBoolean otherEnded = new AtomicBoolean();
        RuntimeException failure = new IllegalStateException("chunk");
        try (WorkerPool pool = eagerPool(2)) {
            assertThatThrownBy(() -> pool.parallelFor(2, (chunk, _) -> {
                        meet(both);
                        if (chunk == failingChunk) {
                            throwing.countDown();
                            throw failure;
                        }
                        TestThunk.await(throwing);
                        if (chunk == 1) {
                            awaitParked(caller);
                        }
                        otherEnded.set(true);
                    }))
                    .isSameAs(failure);
            assertThat(otherEnded).isTrue();
            checkedLoop(pool, 50, () -> {});
        }
    }

    @Test
    void workerSurvivesATaskThatThrows() {
        try (CapturedLog captured = new CapturedLog();
                WorkerPool pool = eagerPool(2)) {
            pool.execute(() -> {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("task");
            });
            assertThat(CompletableFuture.supplyAsync(Thread::interrupted, pool).join())
                    .isFalse();
            assertThat(captured.messages).hasSize(1);
        }
    }

    @Test
    void closeFinishesQueuedTasksAndJoinsItsDaemons() {
        WorkerPool pool = new WorkerPool(4);
        Set<Thread> workers = workersOf(pool);
        AtomicInteger ran = new AtomicInteger();
        for (int i = 0; i < 1000; i++) {
            pool.execute(ran::incrementAndGet);
        }
        pool.close();
        pool.close();
        assertThat(ran).hasValue(1000);
        assertThat(workers).hasSize(3).allMatch(worker -> worker.isDaemon() && !worker.isAlive());
        assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        checkedLoop(pool, 10, () -> {});
    }

    @Test
    void impossibleSizesAreRefused() {
        assertThatThrownBy(() -> new WorkerPool(0)).hasMessageContaining("Choose from 1 to 4096");
        assertThatThrownBy(() -> new WorkerPool(Integer.MAX_VALUE)).hasMessageContaining("Choose from 1 to 4096");
        try (WorkerPool pool = new WorkerPool(2)) {
            assertThatThrownBy(() -> pool.parallelFor(-1, (_, _) -> {})).hasMessageContaining("-1 chunks");
        }
    }
}
