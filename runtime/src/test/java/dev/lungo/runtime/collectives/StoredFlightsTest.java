package dev.lungo.runtime.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Format 1's samples are of one recorder, whose ring has lost two calls. They use every constant that it had. */
class StoredFlightsTest {
    private static final Path SAMPLES = Path.of("../fixtures/flights");

    /** The operation, its operator, peer and tag; then its inputs and outputs. */
    private static final String SIGNATURES = """
            BROADCAST - 0 0: [float32[2,3] cpu] -> [float32[2,3] cpu]
            ALLREDUCE SUM - 0: [float64[4] cpu] -> [float64[4] cpu]
            REDUCE PRODUCT 1 0: [float16[5] cpu] -> [float16[5] cpu]
            ALLGATHER - - 0: [int8[2] cpu] -> [int8[1] cpu, int8[2] cpu]
            ALLGATHER_FLAT - - 0: [bfloat16[3] cuda] -> [bfloat16[6] cuda]
            GATHER - 0 0: [int32[7] cpu] -> []
            SCATTER - 0 0: [] -> [int64[] cpu]
            REDUCE_SCATTER MIN - 0: [int32[1] cpu, int32[2] cpu] -> [int32[2] cpu]
            REDUCE_SCATTER_FLAT MAX - 0: [int64[8] cpu] -> [int64[4] cpu]
            ALLREDUCE_COALESCED SUM - 0: [] -> [] cut
            ALLGATHER_COALESCED - - 0: [int8[1] cpu] -> [int8[2] cpu]
            REDUCE_SCATTER_COALESCED MAX - 0: [int8[6] cpu] -> [int8[3] cpu]
            ALLTOALL - - 0: [int8[1] cpu, int8[2] cpu] -> [int8[3] cpu, int8[2] cpu]
            ALLTOALL_FLAT - - 0: [int32[3] cpu] by [1,2] -> [int32[5] cpu] by [3,2]
            BARRIER - - 0: [] -> []
            MONITORED_BARRIER - - 1: [] -> []
            SEND - 0 5: [float32[8] cpu] -> []
            RECEIVE - 0 6: [] -> [float32[9] cpu]
            RECEIVE_ANY - - 7: [] -> [int32[1] cpu]
            """;

    /** The entry's id, its group and both sequence numbers; then its state, times, timeout and label. */
    private static final String PROGRESS = """
            2 0 2 0: COMPLETED [201,202,203] 30000 'weights'
            3 0 3 0: COMPLETED [301,302,303] 30000 ''
            4 0 4 0: COMPLETED [401,402,403] 30000 ''
            5 0 5 0: COMPLETED [501,502,503] 30000 ''
            6 0 6 0: COMPLETED [601,602,603] 30000 ''
            7 0 7 0: COMPLETED [701,702,703] 30000 ''
            8 0 8 0: COMPLETED [801,802,803] 30000 ''
            9 0 9 0: COMPLETED [901,902,903] 30000 ''
            10 0 10 0: COMPLETED [1001,1002,1003] 30000 ''
            11 0 11 0: COMPLETED [1101,1102,1103] 30000 ''
            12 0 12 0: COMPLETED [1201,1202,1203] 30000 ''
            13 0 13 0: COMPLETED [1301,1302,1303] 30000 ''
            14 0 14 0: COMPLETED [1401,1402,1403] 30000 ''
            15 0 15 0: STARTED [1501,1502,0] 30000 ''
            16 fedcba9876543210 0 0: COMPLETED [1601,1602,1603] 500 ''
            17 0 16 0: SCHEDULED [1701,0,0] 30000 ''
            18 0 17 0: COMPLETED [1801,1802,1803] 30000 ''
            19 0 17 1: STARTED [1901,1902,0] 30000 'step 7'
            20 0 17 2: SCHEDULED [2001,0,0] -1 ''
            """;

    @TempDir
    Path job;

    @Test
    void aMappedRecorderOfFormatOneOpensWhole() throws IOException {
        Flight flight = open("lungo-1.flight.gz", "rank1.flight");
        assertHoldsWhatWasRecorded(flight);
        assertThat(flight.calls()).flatMap(RecordedCall::stack).isEmpty();
    }

    @Test
    void aDumpOfFormatOneOpensWhole() throws IOException {
        Flight flight = open("lungo-1.json.gz", "rank1.json");
        assertHoldsWhatWasRecorded(flight);
        assertThat(flight.calls().stream().flatMap(call -> call.stack().stream().map(at -> call.id() + " " + at)))
                .containsExactly("19 example.Model.step(Model.java:12)", "19 example.Main.main(Main.java:5)");
    }

    private Flight open(String sample, String name) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(SAMPLES.resolve(sample)))) {
            Files.copy(in, job.resolve(name));
        }
        return FlightFolder.read(job).firstEntry().getValue();
    }

    private static void assertHoldsWhatWasRecorded(Flight flight) {
        assertThat("rank %s of %s, process %s on %s"
                        .formatted(flight.rank(), flight.size(), flight.pid(), flight.host()))
                .isEqualTo("rank 1 of 2, process 4242 on node-b");
        assertThat(flight.groups())
                .map(group -> "%x %s (%s) %s, latest %s"
                        .formatted(
                                group.id(),
                                group.name(),
                                group.description(),
                                group.ranks(),
                                Texts.list(group.latest())))
                .containsExactly(
                        "0 world (all ranks) [0, 1], latest [16,15,14]",
                        "fedcba9876543210 alone (colour 1 of world) [1], latest [0,0,0]");
        assertThat(flight.calls())
                .map(StoredFlightsTest::signature)
                .containsExactlyElementsOf(SIGNATURES.lines().toList());
        assertThat(flight.calls())
                .map(StoredFlightsTest::progress)
                .containsExactlyElementsOf(PROGRESS.lines().toList());
    }

    private static String signature(RecordedCall call) {
        Signature signature = call.signature();
        return "%s %s %s %s: %s -> %s%s"
                .formatted(
                        signature.operation(),
                        signature.reduceOp() == null
                                ? "-"
                                : signature.reduceOp().name(),
                        signature.peer() == Signature.NONE ? "-" : String.valueOf(signature.peer()),
                        signature.tag(),
                        tensors(signature.inputs(), signature.inputSplits()),
                        tensors(signature.outputs(), signature.outputSplits()),
                        call.whole() ? "" : " cut");
    }

    private static String tensors(List<Spec> specs, long[] splits) {
        return specs + (splits.length == 0 ? "" : " by " + Texts.list(splits));
    }

    private static String progress(RecordedCall call) {
        return "%s %x %s %s: %s %s %s '%s'"
                .formatted(
                        call.id(),
                        call.group(),
                        call.collectiveSequence(),
                        call.pointToPointSequence(),
                        call.state(),
                        Texts.list(call.epochMicros()),
                        call.timeoutMillis(),
                        call.label());
    }
}
