package dev.lungo.runtime.collectives;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** Writes a sound recorder without starting ranks. It is in this package to use the writer. */
public final class FlightSeeds {
    private FlightSeeds() {}

    /** Of the only rank of a job, with one call. */
    public static byte[] mapped() {
        byte[] bytes = new byte[(int) FlightFile.bytes(1, 1)];
        FlightFile file = new FlightFile(MemorySegment.ofArray(bytes), 0, 1, 1);
        file.setGroup(0, 31, "world", "", List.of(0));
        file.setEntry(0, 0, Call.allReduce(Buffer.of(new float[4]), ReduceOp.SUM), 0, 0, 1000);
        file.reach(0, RecordedCall.State.STARTED, 1);
        return bytes;
    }
}
