package dev.lungo.runtime.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class CollectivesTest {
    @TempDir
    Path folder;

    private GroupOptions options(long timeoutMillis) {
        return GroupOptions.defaults()
                .withRecorderFolder(folder)
                .withRecorderEntries(100)
                .withTimeout(Duration.ofMillis(timeoutMillis));
    }

    private List<CollectiveException> run(int size, CheckLevel level, Consumer<CheckedGroup> program) {
        return Jobs.run(size, level, options(30_000), program);
    }

    private static void assertAllSay(List<CollectiveException> failures, String... words) {
        assertThat(failures)
                .doesNotContainNull()
                .allSatisfy(failure -> assertThat(failure.summary()).contains(words));
    }

    @ParameterizedTest
    @EnumSource
    void aLegalProgramPassesAndLeavesNoFiles(CheckLevel level) {
        for (int size = 1; size <= 4; size++) {
            assertThat(run(size, level, LegalProgram::run)).containsOnlyNulls();
        }
        assertThat(folder).isEmptyDirectory();
    }

    static List<Faults.Fault> faults() {
        return Faults.all();
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aMismatchIsNamedOnEveryRankAndNeverHangs(Faults.Fault fault) {
        Consumer<CheckedGroup> program =
                group -> Jobs.step(group, Call.barrier(), fault.call(group.rank(), 3), Call.barrier());
        assertAllSay(run(3, CheckLevel.STEP, program), "group world, collective 1", fault.kind().words);
        assertAllSay(run(3, CheckLevel.STRICT, program), "group world, collective 1", fault.kind().words);
        // Unchecked, two ranks that both think themselves the root only ever send.
        if (fault.kind() != Faults.Kind.ROOT) {
            assertThat(Jobs.run(3, CheckLevel.OFF, options(200), program.andThen(program)))
                    .anyMatch(Objects::nonNull);
        }
    }

    @Test
    void aShapeErrorShowsWhatEachRankCalledAndItsHistory() {
        List<CollectiveException> failures =
                Jobs.run(4, CheckLevel.STRICT, options(30_000).withCallStacks(true), world -> {
                    ProcessGroup group = world.split("tp", 0);
                    IntStream.range(0, 41).forEach(_ -> group.run(Call.barrier()));
                    Buffer data =
                            group.rank() == 2 ? Jobs.zeros(DataType.FLOAT32, 20) : Jobs.zeros(DataType.FLOAT32, 20, 10);
                    CollectiveException first = Jobs.failureOf(
                            () -> group.run(Call.allReduce(data, ReduceOp.SUM).labelled("step 7, layer 3")));
                    assertThatThrownBy(() -> group.run(Call.barrier())).hasMessage(first.getMessage());
                    world.run(Call.barrier());
                    throw first;
                });
        assertThat(failures)
                .extracting(CollectiveException::summary)
                .containsOnly(
                        "group tp, collective 41: shape of tensor 0 differs. Ranks 0,1,3: ALLREDUCE float32[20,10] cpu sum. Rank 2: ALLREDUCE float32[20] cpu sum");
        assertThat(failures.getLast().getMessage())
                .contains("step 7, layer 3", "collective 32:")
                .doesNotContain("collective 31:");
        FlightAnalysis analysis = FlightAnalysis.of(folder);
        assertThat(analysis.verdict()).isEqualTo(Verdict.SIZE_MISMATCH);
        assertThat(analysis.report()).contains("rank 2: collective 41: ALLREDUCE float32[20] cpu");
        assertThat(analysis.table(Set.of(2), Set.of("tp")).getLast())
                .containsExactly("tp", "41", "ALLREDUCE float32[20] cpu sum, scheduled");
    }

    @Test
    void aWrongRootChangesNoBuffer() {
        assertAllSay(
                run(4, CheckLevel.STRICT, group -> {
                    int[] data = {group.rank()};
                    try {
                        group.run(Call.broadcast(Buffer.of(data), group.rank() == 3 ? 1 : 0));
                    } finally {
                        assertThat(data).containsExactly(group.rank());
                    }
                }),
                "root differs",
                "Rank 3: BROADCAST int32[1] cpu root 1");
    }

    @ParameterizedTest
    @EnumSource
    void everyMissingRankIsNamedWithWhereItWas(CheckLevel level) {
        List<CollectiveException> failures = Jobs.run(4, level, options(30_000), group -> {
            group.run(Call.barrier());
            if (group.rank() % 2 == 0) {
                group.run(Call.barrier().within(Duration.ofMillis(1500)));
            }
        });
        assertAllSay(
                List.of(failures.get(0), failures.get(2)),
                "group world, collective 1 (BARRIER): ranks 1,3 did not arrive within 1500 ms",
                "is alive, and was last past collective 0 (BARRIER)");
        assertThat(FlightAnalysis.of(folder).report())
                .contains("Missing ranks in group world: ranks 1,3 never issued it");
    }

    @Test
    void aMonitoredBarrierCanNameOnlyTheFirstAndNamesAStuckRankZero() {
        assertThat(Jobs.run(4, CheckLevel.OFF, options(200), group -> {
                            if (group.rank() == 0) {
                                group.run(Call.monitoredBarrier(false));
                            }
                        })
                        .getFirst()
                        .summary())
                .contains(": rank 1 did not arrive")
                .doesNotContain("Rank 2");
        assertAllSay(
                Jobs.run(3, CheckLevel.OFF, options(200), group -> {
                            if (group.rank() > 0) {
                                group.run(Call.monitoredBarrier());
                            }
                        })
                        .subList(1, 3),
                "rank 0 did not arrive");
    }

    @Test
    void aRankThatStallsInsideAStepOrStraysFromItIsNamed() {
        Call barrier = Call.barrier().within(Duration.ofMillis(300));
        assertThat(run(2, CheckLevel.STEP, group -> {
                            group.checkStep(List.of(barrier));
                            if (group.rank() == 0) {
                                group.run(barrier);
                            }
                        })
                        .getFirst()
                        .summary())
                .contains("rank 1 did not arrive");
        assertAllSay(
                run(2, CheckLevel.STEP, group -> {
                    group.checkStep(List.of(Call.barrier(), barrier).subList(group.rank(), 2));
                }),
                "collective 1: the number of calls differs");
        Call announced = Call.barrier();
        assertAllSay(
                run(2, CheckLevel.STEP, group -> {
                    group.checkStep(List.of(announced));
                    group.run(group.rank() == 0 ? Call.barrier().labelled("alike") : Call.monitoredBarrier());
                }),
                "rank 1 aborted: it announced BARRIER");
    }

    @Test
    void closingASubGroupEndsAPatientWaitInIt() {
        assertThat(run(2, CheckLevel.OFF, world -> {
                            try (ProcessGroup group = world.split("brief", 0)) {
                                world.run(Call.barrier());
                                if (group.rank() == 0) {
                                    group.run(Call.barrier().patiently());
                                }
                            }
                        })
                        .getFirst()
                        .summary())
                .contains("group brief", "rank 1 exited");
    }

    @Test
    void anExitIsToldFromLatenessAndEndsEvenAPatientWait() {
        assertThat(Jobs.run(2, CheckLevel.STRICT, options(400), group -> {
                            if (group.rank() == 1) {
                                LockSupport.parkNanos(1_000_000_000);
                                group.close();
                            } else {
                                group.run(Call.barrier().patiently());
                            }
                        })
                        .getFirst()
                        .summary())
                .contains("rank 1 exited before arriving");
    }

    /**
     * Each row leaves one problem in the recorders, since the ranks' clocks would choose between two. So the ranks meet in
     * checks of empty steps, which are not recorded, and nobody waits for what a rank sends to itself.
     */
    @ParameterizedTest
    @CsvSource({
        "1, FLOAT32, 3, rank 0 sent SEND float32[3], SIZE_MISMATCH",
        "1, INT32, 2, rank 0 sent SEND int32[2], TYPE_MISMATCH",
        "0, FLOAT32, 2, its own peer, SIZE_MISMATCH",
        "2, FLOAT32, 2, ranks 0 to 1, MISSING_RANKS"
    })
    void aSendIsCheckedAtBothEnds(int peer, DataType type, int length, String words, Verdict verdict) {
        assertAllSay(
                run(2, CheckLevel.STEP, group -> {
                    Work receive =
                            group.rank() == 1 && peer != 0 ? group.issue(Call.receive(Buffer.of(0f, 0f), 0, 5)) : null;
                    group.checkStep(List.of());
                    if (group.rank() == 0) {
                        group.run(Call.send(Jobs.zeros(type, length), peer, 5));
                    } else if (receive != null) {
                        receive.await();
                    }
                    group.checkStep(List.of());
                }),
                words);
        assertThat(FlightAnalysis.of(folder).verdict()).isEqualTo(verdict);
    }

    @Test
    void aSendToNobodyIsAProblemEvenIfNobodyWaitsForIt() {
        assertAllSay(
                run(2, CheckLevel.STEP, group -> {
                    group.checkStep(List.of());
                    if (group.rank() == 0) {
                        group.run(Call.send(Buffer.of(0f), 2, 5));
                    }
                    group.checkStep(List.of());
                }),
                "ranks 0 to 1");
        assertThat(FlightAnalysis.of(folder).report()).contains("its peer is not in the group");
    }

    @Test
    void anInterruptOrAClosedArenaFailsTheGroupAndNotTheJvm() {
        assertAllSay(
                run(2, CheckLevel.OFF, group -> {
                    if (group.rank() == 1) {
                        Thread.currentThread().interrupt();
                    }
                    group.run(Call.receive(Buffer.of(0), 1 - group.rank(), 0));
                }),
                "rank 1 aborted: its thread was interrupted");
        assertAllSay(
                run(2, CheckLevel.OFF, group -> {
                    Arena arena = Arena.ofShared();
                    Buffer data = Buffer.of(arena.allocate(4), DataType.INT32);
                    if (group.rank() == 1) {
                        arena.close();
                    }
                    group.run(Call.allReduce(data, ReduceOp.SUM));
                }),
                "on rank 1");
        try (Arena confined = Arena.ofConfined()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Buffer.of(confined.allocate(4), DataType.INT32))
                    .withMessageContaining("confined");
        }
    }

    @Test
    void healthGroupsRanksByTheirCounts() {
        List<ProcessGroup> ranks = Ranks.threads(4, options(400));
        ranks.subList(0, 3).forEach(rank -> rank.issue(Call.barrier().within(Duration.ofMinutes(1))));
        awaitHealth(
                ranks.getFirst(),
                "group world: MISMATCH\n  ranks 0,1,2: OK {BARRIER=1}\n  rank 3: OK {}\n    rank 3 is process "
                        + ProcessHandle.current().pid());
        ranks.getLast().run(Call.barrier());
        awaitHealth(ranks.getFirst(), "group world: OK");
        ranks.getLast().close();
        awaitHealth(ranks.getFirst(), "rank 3: DEAD");
        ranks.forEach(ProcessGroup::close);
    }

    private static void awaitHealth(ProcessGroup group, String words) {
        for (int i = 0; i < 2000 && !group.health().toString().contains(words); i++) {
            LockSupport.parkNanos(10_000_000);
        }
        assertThat(group.health().toString()).contains(words);
    }

    @Test
    void fingerprintsSurviveEncodingAndMalformedOnesAreRefused() {
        Signature call = Call.allReduce(Jobs.zeros(DataType.FLOAT32, 20, 10), ReduceOp.SUM).signature;
        assertThat(Fingerprint.of(call, 41, 4).encode())
                .startsWith(Operation.ALLREDUCE.ordinal(), 1, DataType.FLOAT32.ordinal(), 0, 2, 20, 10);
        for (Faults.Fault fault : Faults.all()) {
            Fingerprint original = Fingerprint.of(fault.call(0, 3).signature, 7, 3);
            long[] words = original.encode();
            assertThat(Fingerprint.decode(new Words(words)))
                    .usingRecursiveComparison()
                    .isEqualTo(original);
            for (int length = 0; length < words.length; length++) {
                Words cut = new Words(Arrays.copyOf(words, length));
                assertThatIllegalArgumentException().isThrownBy(() -> Fingerprint.decode(cut));
            }
        }
    }
}
