package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of an operation, for {@link ProcessGroup#issue}. Immutable, and may be issued again. Ranks are those
 * of the group. A list for each rank is in their order, and a flat buffer holds their parts one after another.
 */
public final class Call {
    private static final long[] EVEN = {};

    /** A timeout that only the loss of a peer ends. */
    static final long PATIENT = Long.MAX_VALUE;

    final Signature signature;
    final List<Buffer> inputs;
    final List<Buffer> outputs;
    final String label;

    /** 0 for the group's. */
    final long timeoutNanos;

    private Call(Signature signature, List<Buffer> inputs, List<Buffer> outputs, String label, long timeoutNanos) {
        this.signature = signature;
        this.inputs = inputs;
        this.outputs = outputs;
        this.label = label;
        this.timeoutNanos = timeoutNanos;
    }

    public static Call broadcast(Buffer data, int root) {
        return of(Operation.BROADCAST, root, null, List.of(data), List.of(data));
    }

    public static Call allReduce(Buffer data, ReduceOp op) {
        return of(Operation.ALLREDUCE, Signature.NONE, op, List.of(data), List.of(data));
    }

    /** Only the root's data changes. */
    public static Call reduce(Buffer data, int root, ReduceOp op) {
        return of(Operation.REDUCE, root, op, List.of(data), List.of(data));
    }

    /** Ranks may give different sizes. */
    public static Call allGather(List<Buffer> outputs, Buffer input) {
        return of(Operation.ALLGATHER, Signature.NONE, null, outputs, List.of(input));
    }

    public static Call allGatherFlat(Buffer output, Buffer input) {
        return of(Operation.ALLGATHER_FLAT, Signature.NONE, null, List.of(output), List.of(input));
    }

    /** @param outputs empty except at the root */
    public static Call gather(List<Buffer> outputs, Buffer input, int root) {
        return of(Operation.GATHER, root, null, outputs, List.of(input));
    }

    /** @param inputs empty except at the root */
    public static Call scatter(Buffer output, List<Buffer> inputs, int root) {
        return of(Operation.SCATTER, root, null, List.of(output), inputs);
    }

    /** Ranks may take different sizes. */
    public static Call reduceScatter(Buffer output, List<Buffer> inputs, ReduceOp op) {
        return of(Operation.REDUCE_SCATTER, Signature.NONE, op, List.of(output), inputs);
    }

    public static Call reduceScatterFlat(Buffer output, Buffer input, ReduceOp op) {
        return of(Operation.REDUCE_SCATTER_FLAT, Signature.NONE, op, List.of(output), List.of(input));
    }

    public static Call allReduceCoalesced(List<Buffer> data, ReduceOp op) {
        return of(Operation.ALLREDUCE_COALESCED, Signature.NONE, op, data, data);
    }

    /** A flat all-gather for each pair of an output and an input. */
    public static Call allGatherCoalesced(List<Buffer> outputs, List<Buffer> inputs) {
        return of(Operation.ALLGATHER_COALESCED, Signature.NONE, null, outputs, inputs);
    }

    /** A flat reduce-scatter for each pair of an output and an input. */
    public static Call reduceScatterCoalesced(List<Buffer> outputs, List<Buffer> inputs, ReduceOp op) {
        return of(Operation.REDUCE_SCATTER_COALESCED, Signature.NONE, op, outputs, inputs);
    }

    public static Call allToAll(List<Buffer> outputs, List<Buffer> inputs) {
        return of(Operation.ALLTOALL, Signature.NONE, null, outputs, inputs);
    }

    /** Splits count the elements from and for each rank. Empty ones divide their buffer evenly. */
    public static Call allToAllFlat(Buffer output, Buffer input, long[] outputSplits, long[] inputSplits) {
        Signature signature = new Signature(
                Operation.ALLTOALL_FLAT,
                Signature.NONE,
                0,
                null,
                List.of(input.spec),
                List.of(output.spec),
                inputSplits.clone(),
                outputSplits.clone());
        return new Call(signature, List.of(input), List.of(output), "", 0);
    }

    public static Call barrier() {
        return of(Operation.BARRIER, Signature.NONE, null, List.of(), List.of());
    }

    /** A barrier that all ranks pass or none. Its error names every rank that is missing. */
    public static Call monitoredBarrier() {
        return monitoredBarrier(true);
    }

    /** @param reportsAll false names only the first rank that is missing */
    public static Call monitoredBarrier(boolean reportsAll) {
        return of(
                Operation.MONITORED_BARRIER,
                Signature.NONE,
                reportsAll ? 0 : Signature.REPORTS_FIRST,
                null,
                List.of(),
                List.of());
    }

    /** Copies the data, and ends without waiting for the receiver. */
    public static Call send(Buffer data, int peer, int tag) {
        return of(Operation.SEND, peer, tag, null, List.of(), List.of(data));
    }

    public static Call receive(Buffer data, int peer, int tag) {
        return of(Operation.RECEIVE, peer, tag, null, List.of(data), List.of());
    }

    /** {@link Work#source()} tells from whom. */
    public static Call receiveFromAny(Buffer data, int tag) {
        return of(Operation.RECEIVE_ANY, Signature.NONE, tag, null, List.of(data), List.of());
    }

    /** The same call with words for errors, dumps and traces, such as its step and layer. Dumps keep 64 characters. */
    public Call labelled(String text) {
        return new Call(signature, inputs, outputs, requireNonNull(text), timeoutNanos);
    }

    /** The same call with a timeout of its own. */
    public Call within(Duration timeout) {
        return new Call(signature, inputs, outputs, label, GroupOptions.nanos(timeout));
    }

    /** The same call, waiting for as long as its peers' heartbeats go on: for a rank that is idle until told otherwise. */
    public Call patiently() {
        return new Call(signature, inputs, outputs, label, PATIENT);
    }

    public Operation operation() {
        return signature.operation();
    }

    @Override
    public String toString() {
        return signature.toString();
    }

    private static Call of(
            Operation operation, int root, @Nullable ReduceOp op, List<Buffer> outputs, List<Buffer> inputs) {
        return of(operation, root, 0, op, outputs, inputs);
    }

    private static Call of(
            Operation operation, int peer, int tag, @Nullable ReduceOp op, List<Buffer> outputs, List<Buffer> inputs) {
        Signature signature = new Signature(operation, peer, tag, op, specs(inputs), specs(outputs), EVEN, EVEN);
        return new Call(signature, List.copyOf(inputs), List.copyOf(outputs), "", 0);
    }

    private static List<Spec> specs(List<Buffer> buffers) {
        Spec[] specs = new Spec[buffers.size()];
        Arrays.setAll(specs, i -> buffers.get(i).spec);
        return List.of(specs);
    }
}
