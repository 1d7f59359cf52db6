package dev.lungo.cuda.nccl;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.ReduceOp;
import dev.lungo.runtime.collectives.wire.DeviceLink;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Consumer;

/** Makes a process group move a GPU's memory through NCCL. Its checks, deadlines and recorder stay the group's own. */
public final class NcclLink implements DeviceLink, AutoCloseable {
    private final Nccl nccl;
    private final Communicator communicator;
    private final DeviceLink.Group group;

    // The thread that has entered the context owns these.
    private GpuStream stream;
    private boolean replaying;
    private long queued;

    private volatile long ended;

    /** A collective of the group. The calling thread must have entered the context. */
    public NcclLink(Nccl nccl, Context context, GpuStream stream, CheckedGroup checked) {
        this.nccl = nccl;
        this.stream = stream;
        communicator = Communicator.open(nccl, context, checked);
        group = (DeviceLink.Group) checked.real();
        group.attach(this);
    }

    /** A tensor in a GPU's memory, for a call. */
    public static Buffer buffer(long address, DataType type, long... shape) {
        long bytes = Arrays.stream(shape).reduce(type.bytes(), Math::multiplyExact);
        return Buffer.of(MemorySegment.ofAddress(address).reinterpret(bytes), type, shape)
                .on(Buffer.Device.CUDA);
    }

    /** The group's later calls go into this stream. Whoever changes it must order the two by events. */
    public void queueOn(GpuStream next) {
        stream = next;
        replaying = false;
    }

    /** The group's later calls are only checked and recorded, since a graph in this stream holds them. */
    public void replayOn(GpuStream next) {
        stream = next;
        replaying = true;
    }

    /** Adds a call to the graph that this stream is capturing. All ranks must capture it, and later replay it, alike. */
    public void capture(GpuStream capturing, Call call) {
        queueOn(capturing);
        group.repeat(call);
    }

    @Override
    public String name() {
        return "nccl";
    }

    @Override
    public long enqueue(Consumer<Moves> call) {
        communicator.use(handle -> {
            if (!replaying) {
                // Outside a group, ranks that all send first would all wait.
                nccl.call(NcclFunction.ncclGroupStart);
                try (Grouped moves = new Grouped(nccl, handle, stream.lend())) {
                    call.accept(moves);
                }
            }
        });
        return ++queued;
    }

    @Override
    public boolean hasEnded(long ticket) {
        return ticket <= ended;
    }

    @Override
    public void await() {
        stream.synchronize();
        communicator.requireSound();
        ended = queued;
    }

    @Override
    public void abort() {
        communicator.abort();
    }

    /** Close the graphs that hold its calls first. */
    @Override
    public void close() {
        communicator.close();
    }

    private record Grouped(Nccl nccl, long handle, long stream) implements Moves, AutoCloseable {
        @Override
        public void close() {
            nccl.call(NcclFunction.ncclGroupEnd);
        }

        @Override
        public void send(MemorySegment data, int peer) {
            nccl.call(
                    NcclFunction.ncclSend, data.address(), data.byteSize(), NcclHeader.ncclInt8, peer, handle, stream);
        }

        @Override
        public void receive(MemorySegment data, int peer) {
            nccl.call(
                    NcclFunction.ncclRecv, data.address(), data.byteSize(), NcclHeader.ncclInt8, peer, handle, stream);
        }

        @Override
        public void allReduce(MemorySegment data, DataType type, ReduceOp op) {
            long count = data.byteSize() / type.bytes();
            nccl.call(
                    NcclFunction.ncclAllReduce,
                    data.address(),
                    data.address(),
                    count,
                    Nccl.type(type),
                    Nccl.operator(op),
                    handle,
                    stream);
        }

        @Override
        public void reduce(MemorySegment part, MemorySegment result, DataType type, ReduceOp op, int root) {
            long count = part.byteSize() / type.bytes();
            nccl.call(
                    NcclFunction.ncclReduce,
                    part.address(),
                    result.address(),
                    count,
                    Nccl.type(type),
                    Nccl.operator(op),
                    root,
                    handle,
                    stream);
        }
    }
}
