package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.CONCURRENT;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Thunks that return before they have ended, in sequential and in concurrent mode. */
class PendingTest {
    private final List<String> log = new CopyOnWriteArrayList<>();
    private final Completion first = Completion.pending();
    private final Completion second = Completion.pending();

    /** The independent last thunk keeps a list from being a chain. */
    private static ThunkExecutor executor(boolean sequential, Thunk... thunks) {
        List<Thunk> list = new ArrayList<>(List.of(thunks));
        list.add(thunk("independent").writes(99));
        ThunkExecutor executor = ThunkExecutor.of(
                list, CONCURRENT.toBuilder().sequential(sequential).build());
        assertThat(executor.isSequential()).isEqualTo(sequential);
        return executor;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void collectivesStartInOrderAndOverlap(boolean sequential) {
        Resource world = Resource.communicator("world", _ -> {});
        RunHandle handle = executor(
                        sequential,
                        thunk("send").writes(world).writes(0).returns(first).logsTo(log),
                        thunk("receive").writes(world).writes(1).returns(second).logsTo(log),
                        thunk("use").reads(0, 1).logsTo(log))
                .start(page(), RunOptions.defaults());
        assertThat(log).containsExactly("send", "receive");
        second.complete();
        assertThat(log).hasSize(2);
        assertThat(handle.isDone()).isFalse();
        first.complete();
        assertThat(log).containsExactly("send", "receive", "use");
        assertThat(handle.await(Duration.ZERO)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTraceShowsAThunkForAsLongAsItIsPending(boolean sequential) {
        ByteArrayOutputStream trace = new ByteArrayOutputStream();
        try (DirectCapture capture = Profiler.global().configure(CaptureRequest.parse("ACTIVITY_TYPES=activity"))) {
            capture.start();
            executor(
                            sequential,
                            thunk("ends").writes(0).returns(first),
                            thunk("outlasts").reads(0).returns(second))
                    .start(page(), RunOptions.defaults());
            first.complete();
            capture.write(trace);
            second.complete();
        }
        assertThat(trace.toString(UTF_8)
                        .lines()
                        .filter(line -> line.contains("\"activity\"") && line.contains("\"run\"")))
                .satisfiesExactly(
                        slice -> assertThat(slice).contains("ends").doesNotContain("finished"),
                        slice -> assertThat(slice).contains("outlasts", "\"finished\":false"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void tokenKeepsASecondTransferFromStarting(boolean sequential) {
        Resource link = Resource.token("link");
        executor(
                        sequential,
                        thunk("a").writes(link).returns(first).logsTo(log),
                        thunk("b").writes(link).logsTo(log))
                .start(page(), RunOptions.defaults());
        assertThat(log).containsExactly("a");
        first.complete();
        assertThat(log).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void runOutlastsAPendingThunkThatNothingWaitsFor(boolean sequential) {
        Resource world = Resource.communicator("world", _ -> {});
        RunHandle handle = executor(
                        sequential,
                        thunk("a").writes(world).returns(first),
                        thunk("b").writes(world).logsTo(log))
                .start(page(), RunOptions.defaults());
        assertThat(log).containsExactly("b");
        assertThat(handle.isDone()).isFalse();
        first.complete();
        assertThat(handle.await(Duration.ZERO)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void successorsLeaveTheCompletingThreadOnlyIfItIsForeign(boolean sequential, boolean foreign) {
        Deque<Runnable> offered = new ArrayDeque<>();
        TestThunk receive = thunk("receive").writes(0).returns(first);
        RunHandle handle = executor(
                        sequential,
                        foreign ? receive.foreign() : receive,
                        thunk("use").reads(0).logsTo(log))
                .start(page(), RunOptions.builder().runner(offered::add).build());
        offered.remove().run();
        first.complete();
        assertThat(log).hasSize(foreign ? 0 : 1);
        assertThat(offered).hasSize(foreign ? 1 : 0);
        offered.forEach(Runnable::run);
        assertThat(log).containsExactly("use");
        assertThat(handle.await(Duration.ZERO)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void thunksMayShareOneCompletion(boolean sequential) {
        RunHandle handle = executor(
                        sequential,
                        thunk("a").writes(0).returns(first),
                        thunk("b").writes(1).returns(first),
                        thunk("c").reads(0, 1).logsTo(log))
                .start(page(), RunOptions.defaults());
        first.complete();
        assertThat(log).containsExactly("c");
        assertThat(handle.await(Duration.ZERO)).isTrue();
    }

    @Test
    void completionEndsOnceAndCanBeReused() {
        IOException failure = new IOException("reset by peer");
        first.whenDone(seen -> log.add(seen.getMessage()));
        assertThat(first.await(Duration.ZERO)).isFalse();
        assertThat(first.fail(failure)).isTrue();
        assertThat(first.complete()).isFalse();
        assertThatThrownBy(first::await).isInstanceOf(CompletionException.class).hasCause(failure);
        assertThat(first.reset().isDone()).isFalse();
        assertThat(first.complete()).isTrue();
        assertThat(first.failure()).isNull();
        assertThat(log).containsExactly("reset by peer");
    }

    @Test
    void sharedOrAwaitedCompletionRefusesAReset() {
        first.whenDone(_ -> {});
        assertThatThrownBy(first::reset).hasMessageContaining("still awaited");
        assertThatThrownBy(Completion.done()::reset).hasMessageContaining("shared");
    }

    @Test
    void throwingCallbackDoesNotSilenceTheOthers() {
        first.whenDone(_ -> log.add("before"));
        first.whenDone(_ -> {
            throw new IllegalStateException("faulty");
        });
        first.whenDone(_ -> log.add("after"));
        try (CapturedLog captured = new CapturedLog()) {
            first.complete();
            assertThat(captured.messages).hasSize(1);
        }
        assertThat(log).containsExactlyInAnyOrder("before", "after");
    }

    @Test
    void interruptNeitherEndsARunEarlyNorGetsLost() {
        Thread caller = Thread.currentThread();
        ThunkExecutor executor = executor(
                true, thunk("a").writes(0).returns(first), thunk("b").reads(0).logsTo(log));
        Thread.ofPlatform().daemon().start(() -> {
            while (!first.isDone()) {
                if (caller.getState() == Thread.State.WAITING) {
                    first.complete();
                }
            }
        });
        caller.interrupt();
        executor.run(page(), RunOptions.defaults());
        assertThat(Thread.interrupted()).isTrue();
        assertThat(log).containsExactly("b");
    }
}
