package dev.lungo.cuda.nccl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.driver.CapturedGraph;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.testing.Rig;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.CheckLevel;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.CollectiveException;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.GroupOptions;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.runtime.collectives.ReduceOp;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Process groups whose data NCCL moves, with threads as their side channel. */
class NcclGroupTest {
    private static final Duration SHORT = Duration.ofSeconds(2);

    @TempDir
    Path folder;

    /** A rank, on its own thread and GPU. */
    private record Member(CheckedGroup group, Rig rig, NcclLink link) {
        int rank() {
            return group.rank();
        }

        Buffer ints(int... values) {
            return NcclLink.buffer(rig.upload(values), DataType.INT32, values.length);
        }

        int[] read(Buffer buffer) {
            return rig.download(buffer.memory().address(), (int) buffer.memory().byteSize() / 4);
        }

        int[] after(Call call, Buffer result) {
            group.run(call);
            return read(result);
        }
    }

    @AfterEach
    void reset() {
        if (TestGpu.isStandIn()) {
            StandIn.reset();
        }
    }

    private void onRanks(int count, CheckLevel level, Consumer<Member> body) {
        onGpus(count, rank -> rank, level, body);
    }

    private void onGpus(int count, IntUnaryOperator gpuOf, CheckLevel level, Consumer<Member> body) {
        List<CompletableFuture<Void>> ranks =
                Ranks.threads(count, GroupOptions.defaults().withRecorderFolder(folder)).stream()
                        .map(world -> CompletableFuture.runAsync(
                                () -> {
                                    try (CheckedGroup group = CheckedGroup.of(world, level);
                                            Rig rig = new Rig(gpuOf.applyAsInt(world.rank()));
                                            NcclLink link = new NcclLink(
                                                    new Nccl(TestGpu.libraries()), rig.context, rig.stream, group)) {
                                        body.accept(new Member(group, rig, link));
                                    }
                                },
                                work -> Thread.ofPlatform().start(work)))
                        .toList();
        CompletableFuture.allOf(ranks.toArray(CompletableFuture<?>[]::new))
                .orTimeout(100, TimeUnit.SECONDS)
                .join();
    }

    @Test
    void oneRankRunsEveryCollective() {
        onRanks(1, CheckLevel.STRICT, NcclGroupTest::runEveryCollective);
    }

    @Test
    @Tag("two-gpus")
    void twoRanksRunEveryCollective() {
        onRanks(2, CheckLevel.STRICT, NcclGroupTest::runEveryCollective);
    }

    @Test
    @Tag("stand-in")
    void threeRanksRunEveryCollectiveAndLeaveNothing() {
        StandIn.set(StandIn.Setting.DEVICES, 3);
        Map<String, Long> before = StandIn.live();
        onRanks(3, CheckLevel.OFF, NcclGroupTest::runEveryCollective);
        assertThat(StandIn.live()).isEqualTo(before);
    }

    private static void runEveryCollective(Member own) {
        int rank = own.rank();
        int size = own.group.size();
        int root = size - 1;
        int triangle = size * (size + 1) / 2;
        int[] numbers = IntStream.rangeClosed(1, size).toArray();
        assertThat(own.group.backend()).isEqualTo("nccl");

        Map<ReduceOp, Integer> reduced = Map.of(
                ReduceOp.SUM,
                triangle,
                ReduceOp.MIN,
                1,
                ReduceOp.MAX,
                size,
                ReduceOp.PRODUCT,
                IntStream.of(numbers).reduce(1, (a, b) -> a * b));
        for (ReduceOp op : ReduceOp.values()) {
            Buffer data = own.ints(rank + 1);
            assertThat(own.after(Call.allReduce(data, op), data)).as("%s", op).containsExactly(reduced.get(op));
        }
        Buffer data = own.ints(rank + 1);
        assertThat(own.after(Call.reduce(data, root, ReduceOp.SUM), data))
                .containsExactly(rank == root ? triangle : rank + 1);
        assertThat(own.after(Call.broadcast(data, root), data)).containsExactly(triangle);
        Buffer other = own.ints(2, -3);
        assertThat(own.after(Call.allReduceCoalesced(List.of(data, other), ReduceOp.SUM), other))
                .containsExactly(2 * size, -3 * size);

        Buffer all = own.ints(new int[size]);
        assertThat(own.after(Call.allGatherFlat(all, own.ints(rank + 1)), all)).isEqualTo(numbers);
        assertThat(own.after(Call.reduceScatterFlat(data, all, ReduceOp.SUM), data))
                .containsExactly(size * (rank + 1));
        List<Buffer> parts = IntStream.range(0, rank == root ? size : 0)
                .mapToObj(_ -> own.ints(0))
                .toList();
        own.group.run(Call.gather(parts, own.ints(10 * rank + 7), root));
        assertThat(own.after(Call.scatter(data, parts, root), data)).containsExactly(10 * rank + 7);

        // Rank r sends p copies of 10r + p to rank p, and so none to rank 0.
        Buffer sent = NcclLink.buffer(
                own.rig.upload(IntStream.concat(
                                IntStream.range(0, size)
                                        .flatMap(p -> IntStream.generate(() -> 10 * rank + p)
                                                .limit(p)),
                                IntStream.of(0))
                        .toArray()),
                DataType.INT32,
                triangle - size);
        long arrivals = own.rig.upload(new int[size * rank + 1]);
        own.group.run(Call.allToAllFlat(
                NcclLink.buffer(arrivals, DataType.INT32, (long) size * rank),
                sent,
                LongStream.generate(() -> rank).limit(size).toArray(),
                LongStream.range(0, size).toArray()));
        assertThat(own.rig.download(arrivals, size * rank + 1))
                .isEqualTo(IntStream.concat(
                                IntStream.range(0, size * rank).map(i -> 10 * (i / rank) + rank), IntStream.of(0))
                        .toArray());

        int[] onHost = {rank + 1};
        own.group.run(Call.allReduce(Buffer.of(onHost), ReduceOp.SUM));
        assertThat(onHost).containsExactly(triangle);
    }

    @Test
    void aCapturedCallIsReplayedAndStillCounted() {
        onRanks(1, CheckLevel.STEP, own -> {
            Buffer input = own.ints(5);
            Buffer output = own.ints(0);
            Call call = Call.allGatherFlat(output, input);
            own.group.run(call);
            long before = own.group.sequenceNumber();
            try (CapturedGraph graph = own.rig.stream.capture(() -> own.link.capture(own.rig.stream, call))) {
                own.rig.stream.fill(input.memory().address(), 4, 9);
                own.rig.stream.replay(graph);
                own.link.replayOn(own.rig.stream);
                assertThat(own.after(call, output)).containsExactly(9);
            }
            assertThat(own.group.sequenceNumber()).isEqualTo(before + 1);
        });
    }

    @Test
    @Tag("stand-in")
    void aMismatchIsNamedOnEveryRankBeforeNcclHearsOfIt() {
        long before = StandIn.calls(NcclFunction.ncclAllReduce);
        onRanks(
                2,
                CheckLevel.STRICT,
                own -> assertThatThrownBy(() ->
                                own.group.run(Call.allReduce(own.ints(new int[3 + own.rank()]), ReduceOp.SUM)))
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContainingAll("shape of tensor 0 differs", "int32[3] cuda", "int32[4] cuda"));
        assertThat(StandIn.calls(NcclFunction.ncclAllReduce)).isEqualTo(before);
    }

    @Test
    @Tag("two-gpus")
    void aRankThatStaysAwayIsNamedAndTheStreamIsFreed() {
        CountDownLatch failed = new CountDownLatch(1);
        onRanks(2, CheckLevel.OFF, own -> {
            Call call = Call.allReduce(own.ints(1), ReduceOp.SUM);
            own.group.run(call);
            if (own.rank() == 0) {
                assertThatThrownBy(() -> own.group.run(call.within(SHORT)))
                        .hasMessageContainingAll("rank 1 did not arrive within 2000 ms", "is alive");
                assertThat(own.read(own.ints(4))).containsExactly(4);
                failed.countDown();
            } else {
                assertThatCode(failed::await).doesNotThrowAnyException();
                assertThatThrownBy(() -> own.group.run(call)).hasMessageContaining("rank 1 did not arrive");
            }
        });
    }

    @Test
    @Tag("stand-in")
    void aLostLinkEndsInAnErrorThatBlamesNoRank() {
        StandIn.set(StandIn.Setting.NCCL_STALLS, 1);
        onRanks(
                2,
                CheckLevel.STRICT,
                own -> assertThatThrownBy(() -> own.group.run(
                                Call.allReduce(own.ints(1), ReduceOp.SUM).within(SHORT)))
                        .hasMessageContaining("every rank issued it, but the device did not finish it within 2000 ms"));
    }

    @Test
    @Tag("stand-in")
    void aThreadThatIsStuckInsideNcclIsBroughtOutBeforeTheAbort() {
        Map<String, Long> before = StandIn.live();
        StandIn.set(StandIn.Setting.NCCL_BLOCKS, 1);
        onRanks(
                1,
                CheckLevel.OFF,
                own -> assertThatThrownBy(() -> own.group.run(
                                Call.allReduce(own.ints(1), ReduceOp.SUM).within(SHORT)))
                        .hasMessageContaining("did not finish"));
        assertThat(StandIn.live()).isEqualTo(before);
    }

    @Test
    @Tag("stand-in")
    void anErrorOfNcclFailsTheGroup() {
        StandIn.fail(NcclFunction.ncclAllReduce, 1, 3);
        onRanks(
                2,
                CheckLevel.OFF,
                own -> assertThatThrownBy(() -> own.group.run(Call.allReduce(own.ints(1), ReduceOp.SUM)))
                        .hasMessageContaining("ncclAllReduce failed (3)"));
        StandIn.fail(NcclFunction.ncclAllReduce, 1, 3);
        StandIn.fail(NcclFunction.ncclGroupEnd, 1, 3);
        onRanks(
                1,
                CheckLevel.OFF,
                own -> assertThatThrownBy(() -> own.group.run(Call.allReduce(own.ints(1), ReduceOp.SUM)))
                        .hasMessageContaining("ncclAllReduce failed (3)"));
        StandIn.set(StandIn.Setting.NCCL_ASYNC_ERROR, 6);
        onRanks(
                1,
                CheckLevel.OFF,
                own -> assertThatThrownBy(() -> own.group.run(Call.allReduce(own.ints(1), ReduceOp.SUM)))
                        .hasMessageContaining("ncclCommGetAsyncError failed (6)"));
    }

    @Test
    void aPointToPointCallOnAGpuIsRefused() {
        onRanks(
                1,
                CheckLevel.OFF,
                own -> assertThatThrownBy(() -> own.group.run(Call.receiveFromAny(own.ints(1), 0)))
                        .hasMessageContaining("only the CPU's memory"));
    }

    @Test
    void twoRanksOnOneGpuAreRefusedInNcclsWords() {
        assertThatThrownBy(() -> onGpus(2, _ -> 0, CheckLevel.OFF, _ -> {}))
                .hasMessageContainingAll("ncclCommInitRank failed (5)", "GPU");
    }

    @Test
    @Tag("stand-in")
    void anUnknownOrMissingLibraryIsRefusedByName() {
        Map.of(22_105, "NCCL 2.21.5", 30_000, "NCCL 3.0.0").forEach((version, name) -> {
            StandIn.set(StandIn.Setting.NCCL_VERSION, version);
            assertThatThrownBy(() -> new Nccl(TestGpu.libraries())).hasMessageContainingAll(name, "needs 2.28.7");
        });
        assertThatThrownBy(() -> new Nccl(LibrarySearch.only(List.of(folder))))
                .hasMessageContainingAll("libnccl.so.2", "pip install");
    }
}
