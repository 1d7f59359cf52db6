package dev.lungo.runtime.collectives.wire;

import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.ReduceOp;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** Moves a device's memory for a group, as NCCL does. The group's own transport stays its side channel. */
public interface DeviceLink {
    /** What {@code CheckedGroup.real()} also is. */
    interface Group {
        /** On every rank, before any call on the device's memory. */
        void attach(DeviceLink link);

        /** Puts a call into the link again, unchecked and unrecorded, for a device that is only noting its work. */
        void repeat(Call call);
    }

    /** The parts of one call. Peers are ranks of the group, and no segment is empty. */
    interface Moves {
        void send(MemorySegment data, int peer);

        void receive(MemorySegment data, int peer);

        void allReduce(MemorySegment data, DataType type, ReduceOp op);

        /** @param result ignored except at the root */
        void reduce(MemorySegment part, MemorySegment result, DataType type, ReduceOp op, int root);
    }

    String name();

    /** Queues the moves as one, on the thread that owns the device. Gives a ticket above all earlier ones. */
    long enqueue(Consumer<Moves> call);

    /** For any thread. It does not wait. */
    boolean hasEnded(long ticket);

    /** Waits until all that is queued has ended or been aborted, on the thread that owns the device. */
    void await();

    /** Ends what the device is waiting for, and all later calls. For any thread. It does not wait. */
    void abort();
}
