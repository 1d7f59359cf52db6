package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Turns a call into rounds. Every rank talks to every other directly, so a wait always knows whom it is waiting for. */
final class Rounds {
    /** Beyond this, an all-reduce saves more by moving less than a second round costs. */
    private static final long ONE_ROUND_BYTES = 64 << 10;

    private static final MemorySegment EMPTY = MemorySegment.ofArray(new byte[0]);

    private final Signature call;
    private final int rank;
    private final int size;
    private final List<Round> rounds = new ArrayList<>();

    private Rounds(Signature call, int rank, int size) {
        this.call = call;
        this.rank = rank;
        this.size = size;
    }

    static List<Round> of(Call call, int rank, int size) {
        Rounds plan = new Rounds(call.signature, rank, size);
        plan.addAll(call.inputs, call.outputs);
        return plan.rounds;
    }

    private void addAll(List<Buffer> in, List<Buffer> out) {
        int root = call.peer();
        DataType type = in.isEmpty() && out.isEmpty()
                ? DataType.INT8
                : (in.isEmpty() ? out : in).getFirst().spec.type();
        switch (call.operation()) {
            case BROADCAST -> copy(type, rank == root ? all(in.getFirst().memory) : none(), only(root, out.getFirst()));
            case REDUCE -> reduce(type, only(root, in.getFirst()), rank == root ? all(out.getFirst().memory) : none());
            case ALLGATHER -> copy(type, all(in.getFirst().memory), each(out));
            case GATHER -> copy(type, only(root, in.getFirst()), each(out));
            case SCATTER -> copy(type, each(in), only(root, out.getFirst()));
            case REDUCE_SCATTER -> reduce(type, each(in), all(out.getFirst().memory));
            case ALLTOALL -> copy(type, each(in), each(out));
            case ALLTOALL_FLAT ->
                copy(type, parts(in.getFirst(), call.inputSplits()), parts(out.getFirst(), call.outputSplits()));
            case BARRIER -> copy(type, all(EMPTY), all(EMPTY));
            case ALLREDUCE, ALLREDUCE_COALESCED -> in.forEach(this::allReduce);
            case ALLGATHER_FLAT, ALLGATHER_COALESCED -> {
                for (int i = 0; i < in.size(); i++) {
                    copy(in.get(i).spec.type(), all(in.get(i).memory), parts(out.get(i)));
                }
            }
            case REDUCE_SCATTER_FLAT, REDUCE_SCATTER_COALESCED -> {
                for (int i = 0; i < in.size(); i++) {
                    reduce(in.get(i).spec.type(), parts(in.get(i)), all(out.get(i).memory));
                }
            }
            case SEND -> copy(type, only(root, in.getFirst()), none());
            case RECEIVE -> copy(type, none(), only(root, out.getFirst()));
            case RECEIVE_ANY -> copy(type, none(), all(out.getFirst().memory));
            // Its meeting is all there is to it.
            case MONITORED_BARRIER -> {}
        }
    }

    private void allReduce(Buffer data) {
        DataType type = data.spec.type();
        if (size <= 2 || data.memory.byteSize() <= ONE_ROUND_BYTES) {
            reduce(type, all(data.memory), all(data.memory));
            return;
        }
        long elements = data.spec.elements();
        @Nullable
        MemorySegment[] parts = parts(
                data,
                LongStream.range(0, size)
                        .map(i -> elements * (i + 1) / size - elements * i / size)
                        .toArray());
        reduce(type, parts, all(requireNonNull(parts[rank])));
        copy(type, all(requireNonNull(parts[rank])), parts);
    }

    private void copy(DataType type, @Nullable MemorySegment[] sends, @Nullable MemorySegment[] receives) {
        rounds.add(new Round(type, sends, receives, null));
    }

    private void reduce(DataType type, @Nullable MemorySegment[] sends, @Nullable MemorySegment[] receives) {
        rounds.add(new Round(type, sends, receives, requireNonNull(call.reduceOp())));
    }

    private @Nullable MemorySegment[] none() {
        return new MemorySegment[size];
    }

    private @Nullable MemorySegment[] all(MemorySegment memory) {
        @Nullable MemorySegment[] all = none();
        Arrays.fill(all, memory);
        return all;
    }

    private @Nullable MemorySegment[] only(int peer, Buffer buffer) {
        @Nullable MemorySegment[] only = none();
        only[peer] = buffer.memory;
        return only;
    }

    private @Nullable MemorySegment[] each(List<Buffer> buffers) {
        @Nullable MemorySegment[] each = none();
        for (int i = 0; i < buffers.size(); i++) {
            each[i] = buffers.get(i).memory;
        }
        return each;
    }

    private @Nullable MemorySegment[] parts(Buffer whole, long... given) {
        long[] splits = Rules.splits(given, whole.spec, size);
        @Nullable MemorySegment[] parts = none();
        long offset = 0;
        for (int i = 0; i < size; i++) {
            long bytes = splits[i] * whole.spec.type().bytes();
            parts[i] = whole.memory.asSlice(offset, bytes);
            offset += bytes;
        }
        return parts;
    }
}
