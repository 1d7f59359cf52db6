package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.CONCURRENT;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NestedTest {
    private static final BufferUse FLAG = BufferUse.write(0, 800, 1);

    private final List<String> log = new CopyOnWriteArrayList<>();
    private final Buffers buffers = page();

    private void run(Thunk... thunks) {
        ThunkExecutor.of(List.of(thunks)).run(buffers, RunOptions.defaults());
    }

    private List<List<TestThunk>> branches(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> List.of(thunk("" + i).logsTo(log)))
                .toList();
    }

    private static List<Thunk> trueWhileBelow(int limit, AtomicInteger counter) {
        return List.of(thunk("condition")
                .uses(FLAG)
                .does(context -> context.memory(FLAG).set(JAVA_BYTE, 0, (byte) (counter.get() < limit ? 1 : 0))));
    }

    @ParameterizedTest
    @CsvSource({"1,0", "0,1", "-128,0"})
    void booleanSelectorRunsTheFirstBranchWhenTrue(byte selector, String branch) {
        buffers.allocation(0).set(JAVA_BYTE, 3, selector);
        run(Thunks.conditional("if", BufferUse.read(0, 3, 1), branches(2)));
        assertThat(log).containsExactly(branch);
    }

    @ParameterizedTest
    @CsvSource({"0,0", "1,1", "2,2", "3,2", "-1,2", "256,2", "-2147483648,2"})
    void intSelectorRunsItsBranchOrTheLast(int selector, String branch) {
        buffers.allocation(0).set(JAVA_INT.withByteAlignment(1), 3, selector);
        run(Thunks.conditional("switch", BufferUse.read(0, 3, 4), branches(3)));
        assertThat(log).containsExactly(branch);
    }

    @Test
    void malformedControlThunksAreRefused() {
        assertThatThrownBy(() -> Thunks.conditional("c", BufferUse.read(0, 0, 8), branches(2)))
                .hasMessageContaining("selector of 8 bytes");
        assertThatThrownBy(() -> Thunks.conditional("c", FLAG, branches(3))).hasMessageContaining("3 branches");
        assertThatThrownBy(() -> Thunks.conditional("c", BufferUse.read(0, 0, 4), branches(0)))
                .hasMessageContaining("0 branches");
        assertThatThrownBy(() -> Thunks.whileLoop("w", BufferUse.read(0, 0, 4), List.of(), List.of()))
                .hasMessageContaining("flag of 4 bytes");
        assertThatThrownBy(() -> Thunks.repeat("r", -1, List.of())).hasMessageContaining("trips cannot be -1");
    }

    @Test
    void outerThunkDeclaresEveryInnerUseAndReadsItsSelector() {
        Resource token = Resource.token("order");
        Thunk outer = Thunks.conditional(
                "if",
                FLAG,
                List.of(
                        List.of(thunk("a").reads(0).writes(1)),
                        List.of(thunk("b").reads(0).writes(token))));
        ThunkExecutor executor = ThunkExecutor.of(List.of(outer, thunk("c").reads(0)));
        assertThat(executor.bufferUses())
                .containsExactly(BufferUse.read(0, 0, 8), BufferUse.write(0, 8, 8), BufferUse.read(0, 800, 1));
        assertThat(executor.resourceUses()).containsExactly(ResourceUse.write(token));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5})
    void loopsRunTheirBodyTheRightNumberOfTimes(int trips) {
        AtomicInteger whileTrips = new AtomicInteger();
        run(
                Thunks.whileLoop(
                        "while",
                        FLAG,
                        trueWhileBelow(trips, whileTrips),
                        List.of(thunk("a").does(_ -> whileTrips.incrementAndGet()))),
                Thunks.repeat("repeat", trips, List.of(thunk("b").logsTo(log))));
        assertThat(whileTrips).hasValue(trips);
        assertThat(log).hasSize(trips);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void pendingIterationsDoNotGrowTheStack(boolean sequential) {
        int trips = 100_000;
        AtomicInteger started = new AtomicInteger();
        Completion step = Completion.pending();
        List<Thunk> body = List.of(
                thunk("step").writes(0).starts(_ -> {
                    started.incrementAndGet();
                    return step.reset();
                }),
                thunk("beside").writes(1));
        Thunk loop = Thunks.whileLoop("while", FLAG, trueWhileBelow(trips, started), body);
        RunHandle handle = ThunkExecutor.of(
                        List.of(loop),
                        CONCURRENT.toBuilder().sequential(sequential).build())
                .start(buffers, RunOptions.defaults());
        for (int trip = 1; trip <= trips; trip++) {
            assertThat(started.get()).isEqualTo(trip);
            step.complete();
        }
        assertThat(handle.await(Duration.ZERO)).isTrue();
    }

    @Test
    void errorEndsALoopAndNamesTheInnerThunk() {
        Thunk third = thunk("inner")
                .starts(_ -> log.size() == 3 ? Completion.failed(new IOException("third")) : Completion.done())
                .logsTo(log);
        assertThatThrownBy(() -> run(Thunks.repeat("loop", Long.MAX_VALUE, List.of(third))))
                .hasMessage("Thunk inner (test) failed: third")
                .hasNoSuppressedExceptions();
        assertThat(log).hasSize(3);
    }

    @Test
    void cancelEndsAnEndlessLoop() {
        try (WorkerPool pool = new WorkerPool(2)) {
            CountDownLatch looping = new CountDownLatch(100);
            Thunk endless =
                    Thunks.repeat("loop", Long.MAX_VALUE, List.of(thunk("a").does(_ -> looping.countDown())));
            RunHandle handle = ThunkExecutor.of(List.of(endless))
                    .start(buffers, RunOptions.builder().pool(pool).build());
            TestThunk.await(looping);
            handle.cancel();
            assertThatThrownBy(handle::await).hasMessageStartingWith("The run was cancelled.");
        }
    }

    @Test
    void laterCollectiveWaitsForThoseStillInsideAPendingCall() {
        Resource world = Resource.communicator("world", _ -> {});
        Completion first = Completion.pending();
        Thunk call = Thunks.call(
                "call",
                List.of(
                        thunk("1").writes(world).writes(0).returns(first).logsTo(log),
                        thunk("2").writes(world).reads(0).logsTo(log)));
        ThunkExecutor.of(List.of(call, thunk("3").writes(world).logsTo(log))).start(buffers, RunOptions.defaults());
        first.complete();
        assertThat(log).containsExactly("1", "2", "3");
    }

    @Test
    void nestedListSharesTheWorkerBudgetAndTakesNoSlot() {
        Deque<Runnable> offered = new ArrayDeque<>();
        List<TestThunk> wide = IntStream.range(0, 40)
                .mapToObj(i -> thunk("t").writes(i).logsTo(log))
                .toList();
        ThunkExecutor.of(List.of(Thunks.call("outer", List.of(Thunks.call("inner", wide)))), CONCURRENT)
                .start(
                        buffers,
                        RunOptions.builder().runner(offered::add).maxWorkers(1).build());
        offered.remove().run();
        assertThat(offered).hasSize(1);
        assertThat(log).hasSize(20);
    }

    @Test
    void loopBodiesCountLargerBuffersAsSmall() {
        List<TestThunk> body = IntStream.range(0, 9)
                .mapToObj(i -> thunk("t").uses(BufferUse.write(i, 0, 64 * 1024)))
                .toList();
        assertThat(ThunkExecutor.of(List.of(Thunks.call("c", body))).dump()).contains("    9 thunks, concurrent");
        assertThat(ThunkExecutor.of(List.of(Thunks.repeat("r", 2, body))).dump())
                .contains("    9 thunks, sequential");
    }

    @Test
    void onlyTheOutermostExecutorLogsTheGraph() {
        List<Thunk> thunks = List.of(Thunks.call("outer", List.of(thunk("inner"))));
        try (CapturedLog captured = new CapturedLog()) {
            ThunkExecutor.of(thunks);
            assertThat(captured.messages).isEmpty();
            ThunkExecutor.of(thunks, ExecutorOptions.builder().nested(false).build());
            assertThat(captured.messages).singleElement().asString().contains("#0 outer (call)", "    #0 inner (test)");
        }
    }

    @Test
    void listOfOneReturnsItsThunksOwnCompletion() {
        Completion own = Completion.pending();
        ThunkExecutor inner = ThunkExecutor.of(List.of(thunk("only").returns(own)));
        AtomicReference<Completion> returned = new AtomicReference<>();
        run(thunk("outer").does(context -> returned.set(inner.execute(context))));
        assertThat(returned.get()).isSameAs(own);
    }

    @Test
    void ownThunkCanWrapAControlThunk() {
        Completion step = Completion.pending();
        Thunk loop = Thunks.repeat(
                "loop",
                2,
                List.of(thunk("step").writes(0).starts(_ -> step.reset()).logsTo(log)));
        ThunkExecutor executor = ThunkExecutor.of(List.of(
                thunk("wrapper").writes(0).starts(loop::execute),
                thunk("after").reads(0).logsTo(log)));
        RunHandle good = executor.start(buffers, RunOptions.defaults());
        step.complete();
        step.complete();
        assertThat(good.await(Duration.ZERO)).isTrue();
        assertThat(log).containsExactly("step", "step", "after");
        RunHandle bad = executor.start(buffers, RunOptions.defaults());
        step.fail(new IOException("lost"));
        assertThatThrownBy(bad::await)
                .hasMessage("Thunk step (test) failed: lost")
                .hasNoSuppressedExceptions();
    }
}
