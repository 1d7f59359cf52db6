package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.TestThunk.CONCURRENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lungo.runtime.executor.AddWorkload.Add;
import dev.lungo.runtime.executor.ExecutorOptions.Queue;
import dev.lungo.runtime.executor.ExecutorOptions.Splitting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StressTest {
    /** More seeds: {@code -Dlungo.stress.rounds=100}. */
    private static final int ROUNDS = Integer.getInteger("lungo.stress.rounds", 1);

    private static final int NO_POOL = 0;

    enum Tokens {
        NONE,
        ALL,
        RANDOM
    }

    static Stream<Arguments> matrix() {
        return Stream.of(10, 50, 100, 500)
                .flatMap(thunks -> Stream.of(NO_POOL, 1, 2, 8)
                        .flatMap(threads ->
                                Stream.of(Tokens.values()).map(tokens -> Arguments.of(thunks, threads, tokens))));
    }

    @ParameterizedTest
    @MethodSource("matrix")
    void outputEqualsInOrderExecutionOrTheInjectedErrorComesBack(int thunks, int threads, Tokens tokens) {
        try (WorkerPool pool = threads == NO_POOL ? null : eagerPool(threads)) {
            RunOptions run = RunOptions.builder().pool(pool).build();
            long seed = 1_000_000L * thunks + 100_000L * threads;
            for (int round = 0; round < ROUNDS; round++) {
                for (Queue queue : Queue.values()) {
                    for (Splitting splitting : Splitting.values()) {
                        ExecutorOptions options = CONCURRENT.toBuilder()
                                .queue(queue)
                                .splitting(splitting)
                                .build();
                        check(++seed, thunks, tokens, false, options, run);
                        check(++seed, thunks, tokens, true, options, run);
                    }
                }
            }
        }
    }

    private static void check(
            long seed, int count, Tokens tokens, boolean injectErrors, ExecutorOptions options, RunOptions run) {
        Random random = new Random(seed);
        AddWorkload workload = new AddWorkload(count, random);
        List<TestThunk> thunks = workload.thunks();
        Resource token = Resource.token("order");
        for (TestThunk thunk : thunks) {
            thunk.costs(random.nextInt(60_000));
            if (tokens == Tokens.ALL || (tokens == Tokens.RANDOM && random.nextBoolean())) {
                thunk.writes(token);
            }
        }
        Set<Throwable> injected = new HashSet<>();
        for (int i = 0; injectErrors && i < 3; i++) {
            TestThunk victim = thunks.get(random.nextInt(count));
            Exception error = new Exception(victim.name());
            injected.add(error);
            victim.returns(Completion.failed(error));
        }
        ThunkExecutor executor = ThunkExecutor.of(thunks, options);
        assertThat(executor.isSequential())
                .as("seed %d", seed)
                .isEqualTo(tokens == Tokens.ALL || new Graph(executor.thunks()).isChain());
        for (int reuse = 0; reuse < 2; reuse++) {
            Buffers buffers = workload.freshBuffers();
            if (injectErrors) {
                RunException failure = catchThrowableOfType(RunException.class, () -> executor.run(buffers, run));
                assertThat(failure.getCause())
                        .as("seed %d", seed)
                        .isIn(injected)
                        .hasMessage(failure.thunkName());
            } else {
                executor.run(buffers, run);
                assertThat(AddWorkload.contents(buffers)).as("seed %d", seed).isDeepEqualTo(workload.expected());
            }
        }
    }

    /** Adds what the matrix lacks: pending, foreign and blocking thunks, collectives, nesting and the debugging modes. */
    @ParameterizedTest
    @ValueSource(ints = {NO_POOL, 1, 2, 8})
    void everyKindOfThunkInEveryModeEqualsInOrderExecution(int threads) {
        try (WorkerPool pool = threads == NO_POOL ? null : eagerPool(threads);
                ExecutorService network = Executors.newFixedThreadPool(2)) {
            RunOptions run = RunOptions.builder().pool(pool).splitThreshold(1).build();
            for (long seed = 0; seed < 48L * ROUNDS; seed++) {
                Random random = new Random(seed * 7919 + threads);
                AddWorkload workload = new AddWorkload(80, random);
                AtomicInteger inFlight = new AtomicInteger();
                List<TestThunk> leaves = mixedThunks(workload, random, network, inFlight);
                boolean fails = seed % 7 == 0;
                if (fails) {
                    leaves.get(random.nextInt(leaves.size())).returns(Completion.failed(new Exception("injected")));
                }
                List<Add> inOrder = new ArrayList<>();
                List<Thunk> thunks = nest(leaves, workload.adds, random, inOrder);
                ExecutorOptions.Builder options = CONCURRENT.toBuilder()
                        .queue(Queue.values()[random.nextInt(4)])
                        .sequential(seed % 4 == 1)
                        .checking(seed % 24 == 2);
                ThunkExecutor executor =
                        ThunkExecutor.of(thunks, (seed % 4 == 3 ? options.shuffle(seed) : options).build());
                for (int reuse = 0; reuse < 2; reuse++) {
                    Buffers buffers = workload.freshBuffers();
                    Runnable go = reuse == 0
                            ? () -> executor.run(buffers, run)
                            : () -> executor.start(buffers, run).await();
                    if (fails) {
                        assertThat(catchThrowableOfType(RunException.class, go::run))
                                .as("seed %d", seed)
                                .hasRootCauseMessage("injected");
                    } else {
                        go.run();
                        assertThat(AddWorkload.contents(buffers))
                                .as("seed %d", seed)
                                .isDeepEqualTo(workload.resultOf(inOrder));
                    }
                    assertThat(inFlight).as("seed %d", seed).hasValue(0);
                }
            }
        }
    }

    @Test
    void oneExecutorServesOverlappingRuns() throws Exception {
        AddWorkload workload = new AddWorkload(100, new Random(1));
        ThunkExecutor executor = ThunkExecutor.of(workload.thunks(), CONCURRENT);
        try (WorkerPool pool = eagerPool(3);
                ExecutorService callers = Executors.newFixedThreadPool(4)) {
            RunOptions run = RunOptions.builder().pool(pool).splitThreshold(1).build();
            List<Future<int[][]>> results = new ArrayList<>();
            for (int i = 0; i < 200 * ROUNDS; i++) {
                results.add(callers.submit(() -> {
                    Buffers buffers = workload.freshBuffers();
                    executor.run(buffers, run);
                    return AddWorkload.contents(buffers);
                }));
            }
            for (Future<int[][]> result : results) {
                assertThat(result.get()).isDeepEqualTo(workload.expected());
            }
        }
    }

    /** Believes that it has a CPU for each thread, so that all of them take part on a small machine too. */
    private static WorkerPool eagerPool(int threads) {
        return new WorkerPool(threads, threads);
    }

    private static List<TestThunk> mixedThunks(
            AddWorkload workload, Random random, ExecutorService network, AtomicInteger inFlight) {
        Resource communicator = Resource.communicator("world", _ -> {});
        List<TestThunk> thunks = workload.thunks();
        for (int i = 0; i < thunks.size(); i++) {
            TestThunk thunk = thunks.get(i);
            Add add = workload.adds.get(i);
            if (random.nextInt(4) == 0) {
                thunk.starts(context -> {
                    Completion completion = Completion.pending();
                    inFlight.incrementAndGet();
                    network.execute(() -> {
                        add.apply(context);
                        inFlight.decrementAndGet();
                        completion.complete();
                    });
                    return completion;
                });
            }
            switch (random.nextInt(8)) {
                case 0 -> thunk.blocking();
                case 1, 2 -> thunk.foreign();
                case 3, 4 -> thunk.writes(communicator);
                default -> {}
            }
        }
        return thunks;
    }

    /** Groups runs of leaves into calls and loops, and lists the additions in the order that this amounts to. */
    private static List<Thunk> nest(List<TestThunk> leaves, List<Add> adds, Random random, List<Add> inOrder) {
        List<Thunk> thunks = new ArrayList<>();
        for (int from = 0, to; from < leaves.size(); from = to) {
            to = from + 1;
            if (leaves.size() < 4 || random.nextInt(8) != 0) {
                thunks.add(leaves.get(from));
                inOrder.add(adds.get(from));
                continue;
            }
            to = Math.min(leaves.size(), from + random.nextInt(2, 16));
            List<Add> once = new ArrayList<>();
            List<Thunk> body = nest(leaves.subList(from, to), adds.subList(from, to), random, once);
            int trips = random.nextInt(1, 3);
            thunks.add(trips == 1 ? Thunks.call("call" + from, body) : Thunks.repeat("loop" + from, trips, body));
            for (int trip = 0; trip < trips; trip++) {
                inOrder.addAll(once);
            }
        }
        return thunks;
    }
}
