package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.CONCURRENT;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.lungo.runtime.executor.RunException.Reason;
import dev.lungo.runtime.executor.StallReport.State;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures, cancellation, deadlines and stall reports. */
class AbortTest {
    private final List<String> log = new CopyOnWriteArrayList<>();
    private final Completion transfer = Completion.pending();
    private final Resource world = Resource.communicator("world", cause -> {
        log.add("aborted " + cause.reason());
        transfer.fail(cause);
    });

    private static ExecutorOptions mode(boolean sequential) {
        return CONCURRENT.toBuilder().sequential(sequential).build();
    }

    private static RunException failureOf(RunHandle handle) {
        return catchThrowableOfType(RunException.class, handle::await);
    }

    private List<Thunk> stuckOnACollective() {
        return List.of(
                thunk("embed").writes(0),
                thunk("allReduce").reads(0).writes(1).writes(world).returns(transfer),
                thunk("norm").reads(1).writes(2).logsTo(log),
                thunk("head").reads(2).logsTo(log),
                thunk("other").writes(9));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void firstFailureNamesItsThunkSkipsTheRestAndAwaitsThoseInFlight(boolean sequential) {
        Error thrown = new StackOverflowError("deep");
        List<Thunk> thunks = List.of(
                thunk("slow").writes(0).returns(transfer),
                thunk("bad").writes(1).does(_ -> {
                    throw thrown;
                }),
                thunk("skipped").writes(2).logsTo(log),
                thunk("skipped too").reads(0, 1).logsTo(log));
        RunHandle handle = ThunkExecutor.of(thunks, mode(sequential)).start(page(), RunOptions.defaults());
        assertThat(handle.isDone()).isFalse();
        transfer.fail(new IOException("later"));
        RunException failure = failureOf(handle);
        assertThat(failure).hasMessage("Thunk bad (test) failed: deep").hasCause(thrown);
        assertThat(failure.thunkName()).isEqualTo("bad");
        assertThat(failure.getSuppressed())
                .extracting(Throwable::getMessage)
                .containsExactly("Thunk slow (test) failed: later");
        assertThat(log).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void executorRunsWellAfterAFailedRun(boolean sequential) {
        AtomicBoolean broken = new AtomicBoolean(true);
        List<Thunk> thunks = List.of(
                thunk("a").writes(0).starts(_ -> broken.get() ? null : Completion.done()),
                thunk("b").writes(1).logsTo(log),
                thunk("c").reads(0, 1).logsTo(log));
        ThunkExecutor executor = ThunkExecutor.of(thunks, mode(sequential));
        assertThatThrownBy(() -> executor.run(page(), RunOptions.defaults()))
                .hasMessageContainingAll("Thunk a", "returned null");
        broken.set(false);
        executor.run(page(), RunOptions.defaults());
        assertThat(log).containsExactly("b", "c");
    }

    @Test
    void failureAbortsEachCommunicatorOnceEvenIfItsCollectivesWereSkipped() {
        Resource faulty = Resource.communicator("faulty", _ -> {
            throw new IllegalStateException("gone");
        });
        List<Thunk> thunks = List.of(
                thunk("bad").writes(0).returns(Completion.failed(new IOException("disk"))),
                thunk("first").reads(0).writes(faulty),
                Thunks.call(
                        "layer",
                        List.of(thunk("a").reads(0).writes(world), thunk("b").uses(ResourceUse.read(world)))));
        RunException failure = failureOf(ThunkExecutor.of(thunks).start(page(), RunOptions.defaults()));
        assertThat(log).containsExactly("aborted THUNK_FAILED");
        assertThat(failure.getSuppressed())
                .extracting(Throwable::getMessage)
                .containsExactly("Aborting communicator faulty failed.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cancelEndsARunThatIsStuckInACollective(boolean sequential) {
        RunHandle handle =
                ThunkExecutor.of(stuckOnACollective(), mode(sequential)).start(page(), RunOptions.defaults());
        assertThat(handle.cancel()).isTrue();
        assertThat(handle.cancel()).isFalse();
        RunException failure = failureOf(handle);
        assertThat(failure.reason()).isEqualTo(Reason.CANCELLED);
        assertThat(failure).hasMessageContaining("in flight: allReduce").hasNoSuppressedExceptions();
        assertThat(log).containsExactly("aborted CANCELLED");
    }

    @Test
    void runCancelledBeforeItGotAThreadExecutesNothing() {
        Deque<Runnable> offered = new ArrayDeque<>();
        RunHandle handle = ThunkExecutor.of(List.of(thunk("a").logsTo(log)))
                .start(page(), RunOptions.builder().runner(offered::add).build());
        handle.cancel();
        offered.remove().run();
        assertThat(failureOf(handle).stallReport().names(State.WAITING)).containsExactly("a");
        assertThat(log).isEmpty();
    }

    @Test
    void handleOfAnEndedRunCannotReachTheNextRun() {
        ThunkExecutor executor = ThunkExecutor.of(List.of(thunk("a").starts(_ -> transfer.reset())));
        RunHandle old = executor.start(page(), RunOptions.defaults());
        transfer.complete();
        RunHandle next = executor.start(page(), RunOptions.defaults());
        assertThat(old.cancel()).isFalse();
        assertThat(old.stallReport()).isEmpty();
        transfer.complete();
        assertThat(next.await(Duration.ZERO)).isTrue();
    }

    @Test
    void cancelRacingTheEndEitherAbortsTheRunOrChangesNothing() {
        AddWorkload workload = new AddWorkload(20, new Random(5));
        ThunkExecutor executor = ThunkExecutor.of(workload.thunks(), CONCURRENT);
        try (WorkerPool pool = new WorkerPool(2)) {
            RunOptions options =
                    RunOptions.builder().pool(pool).splitThreshold(1).build();
            for (int i = 0; i < 400; i++) {
                Buffers buffers = workload.freshBuffers();
                RunHandle handle = executor.start(buffers, options);
                for (int spins = 10 * i; spins > 0; spins--) {
                    Thread.onSpinWait();
                }
                if (handle.cancel()) {
                    assertThat(failureOf(handle).reason()).isEqualTo(Reason.CANCELLED);
                } else {
                    handle.await();
                    assertThat(AddWorkload.contents(buffers)).isDeepEqualTo(workload.expected());
                }
            }
        }
    }

    @Test
    void deadlineReachesAThunkThatOccupiesTheOnlyThread() {
        Thunk busy = thunk("busy").writes(world).does(context -> {
            while (!context.aborted()) {
                Thread.onSpinWait();
            }
        });
        ThunkExecutor executor = ThunkExecutor.of(List.of(busy, thunk("next").logsTo(log)));
        RunOptions options =
                RunOptions.builder().deadline(Duration.ofMillis(20)).build();
        RunException failure = catchThrowableOfType(RunException.class, () -> executor.run(page(), options));
        assertThat(failure).hasMessageStartingWith("The run passed its deadline of 20 ms.");
        assertThat(failure.stallReport().names(State.WAITING)).contains("next");
        assertThat(log).containsExactly("aborted DEADLINE_EXCEEDED");
    }

    @Test
    void distantDeadlineNeitherFiresNorDelaysANearerOne() {
        Completion held = Completion.pending();
        RunHandle distant = ThunkExecutor.of(List.of(thunk("a").returns(held)))
                .start(
                        page(),
                        RunOptions.builder()
                                .deadline(Duration.ofNanos(Long.MAX_VALUE - 1))
                                .build());
        RunHandle near = ThunkExecutor.of(stuckOnACollective())
                .start(
                        page(),
                        RunOptions.builder().deadline(Duration.ofMillis(5)).build());
        assertThat(failureOf(near).reason()).isEqualTo(Reason.DEADLINE_EXCEEDED);
        held.complete();
        assertThat(distant.await(Duration.ZERO)).isTrue();
    }

    @Test
    void runThatIgnoresItsDeadlineIsLoggedAndKeepsItsMemory() {
        try (CapturedLog captured = new CapturedLog()) {
            RunHandle handle = ThunkExecutor.of(List.of(thunk("deaf").returns(transfer)))
                    .start(
                            page(),
                            RunOptions.builder()
                                    .deadline(Duration.ofMillis(500))
                                    .build());
            TestThunk.await(captured.firstMessage);
            assertThat(captured.messages.getFirst()).contains("past its deadline", "pending  deaf");
            assertThat(handle.isDone()).isFalse();
            transfer.complete();
            assertThat(failureOf(handle).reason()).isEqualTo(Reason.DEADLINE_EXCEEDED);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stallReportSaysWhatEachThunkWaitsFor(boolean sequential) {
        List<Thunk> thunks = List.of(
                Thunks.call("layer", stuckOnACollective()), thunk("sample").reads(2));
        RunHandle handle = ThunkExecutor.of(thunks, mode(sequential)).start(page(), RunOptions.defaults());
        StallReport report = handle.stallReport().orElseThrow();
        assertThat(report.thunks())
                .extracting(StallReport.Entry::name, StallReport.Entry::state, StallReport.Entry::waitsFor)
                .containsExactly(
                        tuple("layer", State.PENDING, List.of()),
                        tuple("layer/embed", State.FINISHED, List.of()),
                        tuple("layer/allReduce", State.PENDING, List.of()),
                        tuple("layer/norm", State.WAITING, List.of("layer/allReduce")),
                        tuple("layer/head", State.WAITING, List.of("layer/norm")),
                        tuple("layer/other", sequential ? State.WAITING : State.FINISHED, List.of()),
                        tuple("sample", State.WAITING, List.of("layer")));
        assertThat(report.toString()).contains("waiting  layer/norm (test) for layer/allReduce");
        transfer.complete();
        assertThat(handle.stallReport()).isEmpty();
    }

    @Test
    void stallReportShowsAThunkInsideItsAction() {
        CountDownLatch entered = new CountDownLatch(1);
        Thunk slow = thunk("slow").does(_ -> {
            entered.countDown();
            transfer.await();
        });
        try (WorkerPool pool = new WorkerPool(2)) {
            RunHandle handle = ThunkExecutor.of(List.of(slow))
                    .start(page(), RunOptions.builder().pool(pool).build());
            TestThunk.await(entered);
            StallReport report = handle.stallReport().orElseThrow();
            transfer.complete();
            handle.await();
            assertThat(report.names(State.RUNNING)).containsExactly("slow");
        }
    }

    @Test
    void stallCallbackReportsWithoutAborting() {
        AtomicReference<StallReport> seen = new AtomicReference<>();
        RunOptions options = RunOptions.builder()
                .onStall(Duration.ofMillis(10), report -> {
                    seen.set(report);
                    transfer.complete();
                })
                .build();
        ThunkExecutor.of(stuckOnACollective()).run(page(), options);
        assertThat(seen.get().names(State.WAITING)).contains("norm", "head");
        assertThat(log).containsExactly("norm", "head");
    }
}
