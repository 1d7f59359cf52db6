package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.StepView;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Route;
import dev.lungo.graph.parallel.Routing;
import dev.lungo.graph.weights.Run;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.ReduceOp;
import dev.lungo.runtime.collectives.Work;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One node's rows on their way between ranks: packed into a slot, moved by a collective, and unpacked. */
final class Transfer {
    private final Node node;
    private final Op.Transfer op;
    private final CheckedGroup group;

    /** Null in a tensor group, where all rows move. */
    private final @Nullable Routing routing;

    private final int[] sentWidths;
    private final long[] sendSplits;
    private final long[] receiveSplits;
    private MemorySegment outgoing = MemorySegment.NULL;
    private MemorySegment incoming = MemorySegment.NULL;
    private int rows;

    /** Kept while the rows stay the same, which lets the step's check reuse its digest. */
    private @Nullable Call made;

    private @Nullable Call call;
    private @Nullable Work work;

    Transfer(Node node, Op.Transfer op, CheckedGroup group, @Nullable Routing routing) {
        this.node = node;
        this.op = op;
        this.group = group;
        this.routing = routing;
        sentWidths = op.columns().stream().mapToInt(Run::total).toArray();
        sendSplits = new long[group.size()];
        receiveSplits = new long[group.size()];
    }

    CheckedGroup group() {
        return group;
    }

    long outgoingBytes(int inputRows) {
        return 4L
                * inputRows
                * (op.route().isInTensorGroup()
                        ? node.input().width()
                        : op.columns().stream().mapToLong(Run::total).sum());
    }

    long incomingBytes(int outputRows) {
        return 4L * outputRows * node.output().width();
    }

    void useSlot(MemorySegment out, MemorySegment in) {
        outgoing = out;
        incoming = op.route() == Route.SUM ? out : in;
    }

    /** Its call in this step, or null if no rank has rows for it. */
    @Nullable
    Call plan(StepView step, String stepName) {
        int before = rows;
        rows = step.count(node.output().rows());
        boolean changed = updateSplits() || rows != before;
        if (changed || made == null) {
            made = op.route() == Route.SUM
                    ? Call.allReduce(
                            Buffer.of(
                                    outgoing,
                                    DataType.FLOAT32,
                                    rows,
                                    node.output().width()),
                            ReduceOp.SUM)
                    : Call.allToAllFlat(
                            Buffer.of(
                                    incoming,
                                    DataType.FLOAT32,
                                    LongStream.of(receiveSplits).sum()),
                            Buffer.of(
                                    outgoing,
                                    DataType.FLOAT32,
                                    LongStream.of(sendSplits).sum()),
                            receiveSplits,
                            sendSplits);
        }
        call = (routing == null ? rows > 0 : routing.isUsed(op.route()))
                ? made.labelled(stepName.concat(node.name()))
                : null;
        return call;
    }

    /** Says whether they differ from the last step's. */
    private boolean updateSplits() {
        boolean changed = false;
        for (int peer = 0; peer < sendSplits.length; peer++) {
            long sent = (long) rowsTo(peer) * sentWidths[peer];
            long received = (long) rowsFrom(peer) * op.widths().get(peer);
            changed |= sent != sendSplits[peer] || received != receiveSplits[peer];
            sendSplits[peer] = sent;
            receiveSplits[peer] = received;
        }
        return changed;
    }

    void start(long input) {
        if (call == null) {
            return;
        }
        long strideBytes = node.input().strideBytes();
        long to = outgoing.address();
        for (int peer = 0; peer < group.size(); peer++) {
            List<Run> columns = op.columns().get(peer);
            for (int i = 0, count = rowsTo(peer); i < count; i++) {
                int row = routing == null ? i : routing.sent(op.route(), peer).get(i);
                to = RowActions.copyColumns(input + row * strideBytes, columns, to);
            }
        }
        work = group.issue(call);
    }

    void finish(long output) {
        if (call == null) {
            return;
        }
        requireNonNull(work).await();
        long strideBytes = node.output().strideBytes();
        long from = incoming.address();
        long firstColumn = output;
        for (int peer = 0; peer < group.size(); peer++) {
            long bytes = 4L * op.widths().get(peer);
            for (int i = 0, count = rowsFrom(peer); i < count; i++, from += bytes) {
                int row =
                        routing == null ? i : routing.received(op.route(), peer).get(i);
                Raw.copy(from, firstColumn + row * strideBytes, bytes);
            }
            firstColumn += op.route().joinsColumns() ? bytes : 0;
        }
        for (int row = 0; routing != null && op.route() == Route.ALL_TO_SHARES && row < rows; row++) {
            if (routing.isPadding(row)) {
                // Whatever was there might be slow to compute with.
                Raw.clear(output + row * strideBytes, strideBytes);
            }
        }
    }

    /** A sum is packed and unpacked once, as if for the first rank. */
    private int rowsTo(int peer) {
        return routing != null ? routing.sent(op.route(), peer).size() : peer == 0 ? rows : 0;
    }

    private int rowsFrom(int peer) {
        return routing != null
                ? routing.received(op.route(), peer).size()
                : (op.route() == Route.SUM ? peer : group.rank()) == 0 ? rows : 0;
    }
}
