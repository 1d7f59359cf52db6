package dev.lungo.runtime.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Recorders are written directly, so that each rank's last state is exact. */
class FlightAnalysisTest {
    private static final GroupOptions OPTIONS =
            GroupOptions.defaults().withRecorderEntries(8).withCallStacks(true);
    private static final Call SUM = Call.allReduce(Buffer.of(0f, 0f), ReduceOp.SUM);

    @TempDir
    Path folder;

    /** Barriers, and then perhaps one more call. */
    private FlightRecorder record(int rank, int barriers, Call last, RecordedCall.State state) {
        FlightRecorder recorder = new FlightRecorder(folder, rank, 2, OPTIONS);
        int slot = recorder.addGroup(5, "tp", "both", List.of(0, 1));
        for (int i = 0; i < barriers; i++) {
            recorder.reach(recorder.record(slot, Call.barrier(), i, 0, 1000), RecordedCall.State.COMPLETED);
        }
        if (last != null) {
            recorder.reach(recorder.record(slot, last, barriers, 0, 1000), state);
        }
        return recorder;
    }

    static Stream<Arguments> cases() {
        Call uneven = Call.allToAllFlat(Buffer.of(0, 0, 0), Buffer.of(0, 0, 0), new long[] {1, 2}, new long[] {1, 2});
        Call send = Call.send(Buffer.of(0f), 1, 0);
        RecordedCall.State done = RecordedCall.State.COMPLETED;
        return Stream.of(
                Arguments.of(SUM, SUM, done, Verdict.NO_PROBLEM),
                Arguments.of(SUM, null, done, Verdict.MISSING_RANKS),
                Arguments.of(SUM, Call.barrier(), done, Verdict.OPERATION_MISMATCH),
                Arguments.of(SUM, Call.allReduce(Buffer.of(0f), ReduceOp.SUM), done, Verdict.SIZE_MISMATCH),
                Arguments.of(SUM, Call.allReduce(Buffer.of(0, 0), ReduceOp.SUM), done, Verdict.TYPE_MISMATCH),
                Arguments.of(SUM, SUM, RecordedCall.State.SCHEDULED, Verdict.STATE_MISMATCH),
                Arguments.of(uneven, uneven, done, Verdict.SIZE_MISMATCH),
                Arguments.of(send, Call.receiveFromAny(Buffer.of(0f), 0), done, Verdict.NO_PROBLEM),
                Arguments.of(send, null, done, Verdict.SIZE_MISMATCH),
                Arguments.of(send, Call.receive(Buffer.of(0f, 0f), 0, 0), done, Verdict.SIZE_MISMATCH),
                Arguments.of(send, Call.receive(Buffer.of(0), 0, 0), done, Verdict.TYPE_MISMATCH));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void mappedFilesAndDumpsGiveTheSameVerdict(
            Call first, Call second, RecordedCall.State secondState, Verdict expected) throws IOException {
        int barriers = first.operation().isCollective() ? 20 : 2;
        List<FlightRecorder> recorders = List.of(
                record(0, barriers, first, RecordedCall.State.COMPLETED), record(1, barriers, second, secondState));
        assertThat(FlightAnalysis.of(folder).verdict()).isEqualTo(expected);
        for (FlightRecorder recorder : recorders) {
            assertThat(Files.readString(recorder.dump(false))).contains("\"lungo_flight\":1");
            recorder.close();
        }
        assertThat(FlightAnalysis.of(folder).verdict()).isEqualTo(expected);
        assertThat(FlightAnalysis.of(folder).report().contains("FlightAnalysisTest.record"))
                .isEqualTo(expected != Verdict.NO_PROBLEM);
    }

    @Test
    void anAllToAllIsUndecidedWithoutEveryRank() throws IOException {
        Path dump = record(
                        0,
                        3,
                        Call.allToAllFlat(Buffer.of(0, 0), Buffer.of(0, 0), new long[0], new long[0]),
                        RecordedCall.State.STARTED)
                .dump(true);
        assertThat(Files.readString(dump)).doesNotContain("barrier");
        assertThat(FlightAnalysis.of(folder).verdict()).isEqualTo(Verdict.UNDECIDED);
        assertThat(FlightAnalysis.of(folder).report()).contains("rank 1: no file");
    }

    @Test
    void aDumpThatNoRankCouldHaveWrittenIsRefusedWithTheReason() throws IOException {
        record(0, 2, SUM, RecordedCall.State.STARTED).dump(false);
        Path file = folder.resolve("rank0.json");
        String sound = Files.readString(file);
        for (String[] damage : new String[][] {
            {"\"allreduce\"", "\"shuffle\"", "unknown operation"},
            {"\"group\":\"", "\"group\":\"x", "hexadecimal"},
            {"\"ranks\":[0,", "\"ranks\":[0,0,", "a rank twice"},
            {"\"inputs\":", "\"inputs\":[],\"others\":", "no rank can have issued"}
        }) {
            Files.writeString(file, sound.replace(damage[0], damage[1]));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> FlightAnalysis.of(folder))
                    .withMessageContainingAll("rank0.json", damage[2]);
        }
    }

    @Test
    void aSendWithoutItsTensorIsRefused() throws IOException {
        record(0, 2, Call.send(Buffer.of(1f), 1, 0), RecordedCall.State.COMPLETED)
                .dump(false);
        Path file = folder.resolve("rank0.json");
        Files.writeString(file, Files.readString(file).replace("\"whole\":true", "\"whole\":false"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FlightAnalysis.of(folder))
                .withMessageContaining("no rank can have issued");
    }

    @Test
    void aDamagedFileIsNamed(@TempDir Path other) throws IOException {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FlightAnalysis.of(folder))
                .withMessageContaining("no flight recorders");
        record(0, 2, SUM, RecordedCall.State.STARTED).dump(false);
        for (String name : List.of("rank0.flight", "rank0.json")) {
            byte[] whole = Files.readAllBytes(folder.resolve(name));
            for (int length : new int[] {0, 1, 40, whole.length / 2, whole.length - 1}) {
                Files.write(other.resolve(name), Arrays.copyOf(whole, length));
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> FlightAnalysis.of(other))
                        .withMessageContaining(name);
            }
            Files.delete(other.resolve(name));
        }
    }

    @Test
    @Tag("long")
    void recordingAllocatesNothing() {
        FlightRecorder recorder = new FlightRecorder(folder, 0, 2, GroupOptions.defaults());
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = 0;
        for (int i = 0; i < 200_000; i++) {
            before = i == 100_000 ? threads.getCurrentThreadAllocatedBytes() : before;
            recorder.reach(recorder.record(0, SUM, i, 0, 1000), RecordedCall.State.COMPLETED);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000);
    }
}
