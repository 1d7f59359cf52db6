package dev.lungo.runtime.collectives;

import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Each collective with each way in which one rank's call can differ. */
final class Faults {
    static final int CULPRIT = 1;

    enum Kind {
        NONE(""),
        OPERATION("operation differs"),
        SHAPE("shape of tensor 0"),
        TYPE("type of tensor 0"),
        DEVICE("device of tensor 0"),
        ROOT("root differs"),
        REDUCE_OP("reduce operator differs"),
        TENSOR_COUNT("tensor count differs"),
        SPLITS("splits differ"),
        OWN_SIZES("rank 1 called");

        final String words;

        Kind(String words) {
            this.words = words;
        }
    }

    record Fault(Operation operation, Kind kind) {
        Call call(int rank, int size) {
            return Faults.call(operation, rank == CULPRIT ? kind : Kind.NONE, rank, size);
        }
    }

    private Faults() {}

    static List<Fault> all() {
        return Stream.of(Operation.values())
                .filter(Operation::isCollective)
                .flatMap(operation -> kinds(operation).map(kind -> new Fault(operation, kind)))
                .toList();
    }

    /** A new operation does not compile without a rule here. */
    private static Stream<Kind> kinds(Operation operation) {
        List<Kind> own = switch (operation) {
            case BARRIER, MONITORED_BARRIER, SEND, RECEIVE, RECEIVE_ANY -> List.of();
            case BROADCAST -> List.of(Kind.SHAPE, Kind.ROOT);
            case ALLREDUCE -> List.of(Kind.SHAPE, Kind.REDUCE_OP);
            case REDUCE -> List.of(Kind.SHAPE, Kind.ROOT, Kind.REDUCE_OP);
            case GATHER, SCATTER -> List.of(Kind.SHAPE, Kind.ROOT, Kind.OWN_SIZES);
            case ALLGATHER, ALLGATHER_FLAT -> List.of(Kind.SHAPE, Kind.OWN_SIZES);
            case REDUCE_SCATTER, REDUCE_SCATTER_FLAT -> List.of(Kind.SHAPE, Kind.REDUCE_OP, Kind.OWN_SIZES);
            case ALLREDUCE_COALESCED -> List.of(Kind.SHAPE, Kind.REDUCE_OP, Kind.TENSOR_COUNT);
            case ALLGATHER_COALESCED -> List.of(Kind.SHAPE, Kind.TENSOR_COUNT, Kind.OWN_SIZES);
            case REDUCE_SCATTER_COALESCED -> List.of(Kind.SHAPE, Kind.REDUCE_OP, Kind.TENSOR_COUNT, Kind.OWN_SIZES);
            case ALLTOALL, ALLTOALL_FLAT -> List.of(Kind.SPLITS, Kind.OWN_SIZES);
        };
        return Stream.concat(
                own.stream(),
                own.isEmpty() ? Stream.of(Kind.OPERATION) : Stream.of(Kind.OPERATION, Kind.TYPE, Kind.DEVICE));
    }

    private static Call call(Operation operation, Kind kind, int rank, int size) {
        if (kind == Kind.OPERATION) {
            return call(
                    operation == Operation.ALLREDUCE ? Operation.BARRIER : Operation.ALLREDUCE, Kind.NONE, rank, size);
        }
        int length = kind == Kind.SHAPE || kind == Kind.SPLITS ? 3 : 2;
        IntFunction<Buffer> buffer =
                elements -> Jobs.zeros(kind == Kind.TYPE ? DataType.INT32 : DataType.FLOAT32, elements)
                        .on(kind == Kind.DEVICE ? Buffer.Device.CUDA : Buffer.Device.CPU);
        int surplus = kind == Kind.OWN_SIZES ? 1 : 0;
        Buffer part = buffer.apply(length);
        Buffer whole = buffer.apply(length * size + surplus);
        List<Buffer> parts = Collections.nCopies(size + surplus, part);
        int root = kind == Kind.ROOT ? rank : 0;
        List<Buffer> atRoot = rank == root || surplus > 0 ? parts : List.of();
        ReduceOp op = kind == Kind.REDUCE_OP ? ReduceOp.MAX : ReduceOp.SUM;
        int count = kind == Kind.TENSOR_COUNT ? 3 : 2;
        return switch (operation) {
            case BROADCAST -> Call.broadcast(part, root);
            case ALLREDUCE -> Call.allReduce(part, op);
            case REDUCE -> Call.reduce(part, root, op);
            case ALLGATHER -> Call.allGather(parts, part);
            case ALLGATHER_FLAT -> Call.allGatherFlat(whole, part);
            case GATHER -> Call.gather(atRoot, part, root);
            case SCATTER -> Call.scatter(part, atRoot, root);
            case REDUCE_SCATTER -> Call.reduceScatter(part, parts, op);
            case REDUCE_SCATTER_FLAT -> Call.reduceScatterFlat(part, whole, op);
            case ALLREDUCE_COALESCED -> Call.allReduceCoalesced(Collections.nCopies(count, part), op);
            case ALLGATHER_COALESCED ->
                Call.allGatherCoalesced(Collections.nCopies(count, whole), Collections.nCopies(count, part));
            case REDUCE_SCATTER_COALESCED ->
                Call.reduceScatterCoalesced(Collections.nCopies(count, part), Collections.nCopies(count, whole), op);
            case ALLTOALL -> Call.allToAll(parts, parts);
            case ALLTOALL_FLAT -> Call.allToAllFlat(whole, whole, new long[0], new long[0]);
            case BARRIER -> Call.barrier();
            case MONITORED_BARRIER -> Call.monitoredBarrier();
            case SEND, RECEIVE, RECEIVE_ANY -> throw new AssertionError(operation);
        };
    }
}
