package dev.lungo.runtime.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A recorder's mapped file holds these constants by their places, so new ones must come last. */
class StoredNumbersTest {
    @Test
    void formatOneKeepsItsNumbers() {
        assertOrder(
                Operation.values(),
                "BROADCAST ALLREDUCE REDUCE ALLGATHER ALLGATHER_FLAT GATHER SCATTER REDUCE_SCATTER REDUCE_SCATTER_FLAT"
                        + " ALLREDUCE_COALESCED ALLGATHER_COALESCED REDUCE_SCATTER_COALESCED ALLTOALL ALLTOALL_FLAT"
                        + " BARRIER MONITORED_BARRIER SEND RECEIVE RECEIVE_ANY");
        assertOrder(DataType.values(), "FLOAT32 FLOAT64 FLOAT16 BFLOAT16 INT8 INT32 INT64");
        assertOrder(ReduceOp.values(), "SUM PRODUCT MIN MAX");
        assertOrder(Buffer.Device.values(), "CPU CUDA");
    }

    private static void assertOrder(Enum<?>[] constants, String names) {
        assertThat(Stream.of(constants).map(Enum::name)).startsWith(names.split(" "));
    }
}
