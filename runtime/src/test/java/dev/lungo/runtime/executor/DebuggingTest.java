package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.CONCURRENT;
import static dev.lungo.runtime.executor.TestThunk.page;
import static dev.lungo.runtime.executor.TestThunk.thunk;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shuffle mode, blocking debug mode and the listener. */
class DebuggingTest {
    private final List<String> log = new CopyOnWriteArrayList<>();

    private List<String> shuffledOrders(long seed, int runs) {
        List<TestThunk> diamond = List.of(
                thunk("a").writes(0),
                thunk("b").reads(0).writes(1),
                thunk("c").reads(0).writes(2),
                thunk("d").reads(1, 2),
                thunk("x"));
        diamond.forEach(each -> each.logsTo(log));
        ThunkExecutor executor = ThunkExecutor.of(
                diamond, ExecutorOptions.builder().shuffle(seed).build());
        List<String> orders = new ArrayList<>();
        for (int i = 0; i < runs; i++) {
            log.clear();
            executor.run(page(), RunOptions.defaults());
            orders.add(String.join("", log));
        }
        return orders;
    }

    @Test
    void shuffleReachesEveryLegalOrderAndNoOther() {
        assertThat(shuffledOrders(1, 300))
                .containsOnly("xabcd", "axbcd", "abxcd", "abcxd", "abcdx", "xacbd", "axcbd", "acxbd", "acbxd", "acbdx");
    }

    @Test
    void shuffleRepeatsForOneSeedAndDiffersBetweenSeeds() {
        assertThat(shuffledOrders(7, 20)).isEqualTo(shuffledOrders(7, 20)).isNotEqualTo(shuffledOrders(8, 20));
        assertThat(IntStream.range(0, 16)
                        .mapToObj(seed -> shuffledOrders(seed, 1).getFirst().charAt(0)))
                .contains('a', 'x');
    }

    @Test
    void blockingDebugWaitsForEachThunkAndLogsItsTime() {
        Completion transfer = Completion.pending();
        Thread caller = Thread.currentThread();
        Thunk send = thunk("send").writes(0).starts(_ -> {
            Thread.ofPlatform().daemon().start(() -> {
                while (caller.getState() != Thread.State.WAITING) {
                    Thread.onSpinWait();
                }
                log.add("sent");
                transfer.complete();
            });
            return transfer;
        });
        ThunkExecutor executor = ThunkExecutor.of(
                List.of(send, thunk("other").writes(1).logsTo(log)),
                CONCURRENT.toBuilder().blockingDebug(true).build());
        try (CapturedLog captured = new CapturedLog()) {
            executor.run(page(), RunOptions.defaults());
            assertThat(captured.messages)
                    .hasSize(2)
                    .allMatch(line -> line.matches("Thunk (send|other) \\(test\\) took [0-9.]+ us"));
        }
        assertThat(log).containsExactly("sent", "other");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void listenerSeesLinkedEndsAtTrueCompletionInsideWorkerSpans(boolean sequential) {
        Completion transfer = Completion.pending();
        List<Thunk> thunks = List.of(
                thunk("send").writes(0).returns(transfer),
                thunk("other").writes(1),
                thunk("bad").reads(0).writes(2).returns(Completion.failed(new IOException("oops"))),
                thunk("skipped").reads(2));
        RunHandle handle = ThunkExecutor.of(
                        thunks, CONCURRENT.toBuilder().sequential(sequential).build())
                .start(
                        page(),
                        RunOptions.builder().device(3).listener(new Recorder()).build());
        transfer.complete();
        String where = " run " + handle.runId() + " device 3";
        assertThat(log)
                .containsExactly(
                        "worker" + where,
                        "send" + where,
                        "other" + where,
                        "end 2",
                        "end worker 0",
                        "end 1",
                        "worker" + where,
                        "bad" + where,
                        "end 7 oops",
                        "end worker 6");
    }

    @Test
    void throwingListenerDoesNotBreakTheRun() {
        RunListener faulty = new Recorder() {
            @Override
            long add(String event) {
                throw new IllegalStateException(event);
            }
        };
        try (CapturedLog captured = new CapturedLog()) {
            ThunkExecutor.of(List.of(thunk("a").logsTo(log)))
                    .run(page(), RunOptions.builder().listener(faulty).build());
            assertThat(captured.messages).hasSize(4);
        }
        assertThat(log).containsExactly("a");
    }

    /** A link is the start's position in the log. */
    private class Recorder implements RunListener {
        long add(String event) {
            log.add(event);
            return log.size() - 1L;
        }

        @Override
        public long thunkStarted(Thunk started, long runId, int device) {
            return add(started.name() + " run " + runId + " device " + device);
        }

        @Override
        public void thunkEnded(long link, Throwable failure) {
            add("end " + link + (failure == null ? "" : " " + failure.getMessage()));
        }

        @Override
        public long workerStarted(long runId, int device) {
            return add("worker run " + runId + " device " + device);
        }

        @Override
        public void workerEnded(long link) {
            add("end worker " + link);
        }
    }
}
