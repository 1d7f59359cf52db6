package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.CONCURRENT;
import static dev.lungo.runtime.executor.TestThunk.HEAVY_NANOS;
import static dev.lungo.runtime.executor.TestThunk.meet;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.runtime.executor.ExecutorOptions.Queue;
import dev.lungo.runtime.executor.ExecutorOptions.Splitting;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which mode is chosen, in what order thunks start, and what goes to other threads. */
class SchedulingTest {
    private final List<String> log = new CopyOnWriteArrayList<>();
    /** A runner that does nothing until the test takes its tasks. */
    private final Deque<Runnable> offered = new ArrayDeque<>();

    private List<TestThunk> independent(int count, long bytes, long cost) {
        return IntStream.range(0, count)
                .mapToObj(i -> thunk("" + i)
                        .uses(BufferUse.write(0, i * bytes, bytes))
                        .costs(cost)
                        .logsTo(log))
                .toList();
    }

    /** Runs only the task that stands for the calling thread, so that what it gave away stays in the deque. */
    private RunHandle startFirstStrand(List<? extends Thunk> thunks, ExecutorOptions options, RunOptions.Builder run) {
        RunHandle handle = ThunkExecutor.of(thunks, options)
                .start(page(), run.runner(offered::add).build());
        offered.remove().run();
        return handle;
    }

    private void finish(RunHandle handle) {
        while (!offered.isEmpty()) {
            offered.remove().run();
        }
        assertThat(handle.await(Duration.ZERO)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"8,513,-1,true", "9,512,-1,true", "9,513,-1,false", "3,8,1000000,false", "100,9999,100,true"})
    void modeGoesByCostAndWithoutEstimatesByCount(int thunks, long bytes, long cost, boolean sequential) {
        assertThat(ThunkExecutor.of(independent(thunks, bytes, cost)).isSequential())
                .isEqualTo(sequential);
    }

    @Test
    void countRuleStaysSelectableAndSequentialCanBeForced() {
        List<TestThunk> heavy = independent(3, 8, HEAVY_NANOS);
        assertThat(ThunkExecutor.of(
                                heavy,
                                ExecutorOptions.builder()
                                        .splitting(Splitting.COUNT)
                                        .build())
                        .isSequential())
                .isTrue();
        assertThat(ThunkExecutor.of(
                                heavy,
                                ExecutorOptions.builder().sequential(true).build())
                        .isSequential())
                .isTrue();
    }

    @Test
    void chainIsSequentialHoweverHeavy() {
        List<TestThunk> chain = independent(20, 8, HEAVY_NANOS);
        Resource token = Resource.token("order");
        chain.forEach(link -> link.writes(token));
        assertThat(ThunkExecutor.of(chain, CONCURRENT).isSequential()).isTrue();
    }

    @Test
    void emptyListSucceedsAtOnce() {
        RunHandle handle = ThunkExecutor.of(List.of()).start(Buffers.of(List.of()), RunOptions.defaults());
        assertThat(handle.await(Duration.ZERO)).isTrue();
    }

    @Test
    void threeHeavyThunksOverlap() {
        CountDownLatch all = new CountDownLatch(3);
        List<TestThunk> projections = independent(3, 8, HEAVY_NANOS);
        projections.forEach(projection -> projection.does(_ -> meet(all)));
        try (WorkerPool pool = new WorkerPool(3)) {
            ThunkExecutor.of(projections)
                    .run(page(), RunOptions.builder().pool(pool).build());
        }
        assertThat(all.getCount()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"9,4,0,9", "10,4,1,5", "40,4,3,5", "40,1,1,20", "40,0,0,40"})
    void byCountWorkIsSharedAboveTheThresholdAndWithinTheLimit(int ready, int maxWorkers, int tasks, int keptThunks) {
        RunHandle handle = startFirstStrand(
                independent(ready, 8, -1), CONCURRENT, RunOptions.builder().maxWorkers(maxWorkers));
        assertThat(offered).hasSize(tasks);
        assertThat(log).hasSize(keptThunks);
        assertThat(handle.isDone()).isEqualTo(tasks == 0);
        finish(handle);
        assertThat(log).hasSize(ready).doesNotHaveDuplicates();
    }

    @Test
    void byCostCheapThunksStayOnTheirThread() {
        List<Thunk> thunks = new ArrayList<>(independent(30, 8, 100));
        thunks.add(
                thunk("left").uses(BufferUse.read(0, 0, 240)).costs(HEAVY_NANOS).logsTo(log));
        thunks.add(thunk("right")
                .uses(BufferUse.read(0, 0, 240))
                .costs(HEAVY_NANOS)
                .logsTo(log));
        RunHandle handle = startFirstStrand(thunks, ExecutorOptions.defaults(), RunOptions.builder());
        assertThat(log).hasSize(31).doesNotContain("right");
        finish(handle);
        assertThat(log).endsWith("right");
    }

    @Test
    void chainOfCheapThunksIsDispatchedAsOne() {
        List<TestThunk> thunks = List.of(
                thunk("a1").writes(0),
                thunk("b1").writes(1),
                thunk("a2").writes(0),
                thunk("b2").writes(1),
                thunk("a3").writes(0).costs(HEAVY_NANOS));
        thunks.forEach(each -> each.logsTo(log));
        ThunkExecutor.of(thunks, CONCURRENT).run(page(), RunOptions.defaults());
        assertThat(log).containsExactly("a1", "a2", "b1", "b2", "a3");
    }

    @ParameterizedTest
    @CsvSource({"FIFO,first", "LIFO,last", "PRIORITY,wide", "CRITICAL_PATH,costly"})
    void queueKindDecidesWhatStartsFirst(Queue kind, String expected) {
        List<TestThunk> thunks = List.of(
                thunk("first").writes(0),
                thunk("wide").writes(1),
                thunk("costly").writes(2),
                thunk("last").writes(3),
                thunk("w1").reads(1),
                thunk("w2").reads(1),
                thunk("tail").reads(2).costs(HEAVY_NANOS));
        thunks.forEach(each -> each.logsTo(log));
        ThunkExecutor.of(thunks, CONCURRENT.toBuilder().queue(kind).build()).run(page(), RunOptions.defaults());
        assertThat(log).hasSize(7).startsWith(expected);
    }

    @Test
    void blockingThunkGoesAloneEvenAboveTheWorkerLimit() {
        List<TestThunk> thunks = independent(3, 8, -1);
        thunks.getFirst().blocking();
        RunHandle handle =
                startFirstStrand(thunks, CONCURRENT, RunOptions.builder().maxWorkers(0));
        assertThat(log).containsExactly("1", "2");
        finish(handle);
        assertThat(log).containsExactly("1", "2", "0");
    }

    @Test
    void pendingThunkHoldsAWorkerSlot() {
        Completion transfer = Completion.pending();
        List<Thunk> thunks = new ArrayList<>();
        thunks.add(thunk("transfer").writes(100).returns(transfer));
        thunks.add(thunk("gate").uses(BufferUse.write(0, 0, 400)));
        thunks.addAll(independent(40, 8, -1));
        RunHandle handle =
                startFirstStrand(thunks, CONCURRENT, RunOptions.builder().maxWorkers(1));
        assertThat(log).hasSize(40);
        transfer.complete();
        finish(handle);
    }

    @Test
    void callerRunsItsOwnTasksWhenEveryWorkerIsBusy() {
        CountDownLatch release = new CountDownLatch(1);
        try (WorkerPool pool = new WorkerPool(2)) {
            pool.execute(() -> TestThunk.await(release));
            pool.execute(() -> TestThunk.await(release));
            ThunkExecutor.of(independent(6, 8, HEAVY_NANOS))
                    .run(page(), RunOptions.builder().pool(pool).build());
            release.countDown();
        }
        assertThat(log).hasSize(6);
    }

    @Test
    void runOnAClosedPoolFallsBackToTheCaller() {
        WorkerPool pool = new WorkerPool(2);
        pool.close();
        ThunkExecutor.of(independent(6, 8, HEAVY_NANOS))
                .run(page(), RunOptions.builder().pool(pool).build());
        assertThat(log).hasSize(6);
    }

    @Test
    void contextTellsTheRunsThreadsAndIdentity() {
        List<Object> seen = new ArrayList<>();
        Set<Long> ids = new HashSet<>();
        ThunkExecutor executor = ThunkExecutor.of(List.of(thunk("t").does(context -> {
            seen.addAll(Arrays.asList(context.runner(), context.lanes(), context.workerBudget(), context.device()));
            ids.add(context.runId());
        })));
        try (WorkerPool pool = new WorkerPool(3)) {
            executor.run(page(), RunOptions.builder().pool(pool).device(5).build());
            executor.run(page(), RunOptions.defaults());
            assertThat(seen).containsExactly(pool, 3, 3, 5, null, 1, 4, 0);
        }
        assertThat(ids).hasSize(2);
    }
}
