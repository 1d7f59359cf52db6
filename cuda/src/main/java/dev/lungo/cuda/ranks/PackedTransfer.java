package dev.lungo.cuda.ranks;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.nccl.NcclLink;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Route;
import dev.lungo.graph.weights.Run;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.ProcessGroup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An all-to-all, or a gather to the first rank. Every pair of ranks exchanges as many rows, padding included, and a rank
 * gets the keys of others' pages too, which it then does not store.
 */
final class PackedTransfer implements Transfer {
    private final Route route;
    private final int rank;
    private final int ranks;
    private final Packets packets;
    private final int width;
    private final Packets.Side sent;
    private final Packets.Side received;

    /** What a program's transfers need to know of the step. */
    record Site(Packets packets, long join, long sampledRows, StepShape largest) {}

    PackedTransfer(Op.Transfer op, Region input, Region output, ProcessGroup group, Site site) {
        route = op.route();
        rank = group.rank();
        ranks = group.size();
        packets = site.packets;
        // The same on every rank, though their heads or vocabularies may differ in number.
        width = Math.max(
                Collections.max(op.widths()),
                op.columns().stream().mapToInt(Run::total).max().orElseThrow());
        boolean spreads = !gathers() && route != Route.ALL_TO_SHARES;
        long sampledRows = route == Route.SAMPLED_TO_FIRST ? site.sampledRows : 0;
        sent = new Packets.Side(
                input,
                new Packets.Columns(spreads ? op.columns() : op.columns().subList(0, 1), width),
                spreads || route.isInTensorGroup() ? 0 : site.join,
                sampledRows);
        received = new Packets.Side(
                output,
                new Packets.Columns(
                        sideBySide(
                                route.joinsColumns() ? op.widths() : op.widths().subList(0, 1)),
                        width),
                route.joinsColumns() ? 0 : site.join,
                sampledRows);
        long rows = packetRows(site.largest);
        packets.reserve(sent, gathers() ? rows : ranks * rows, received, gathers() && rank != 0 ? 0 : ranks * rows);
    }

    @Override
    public @Nullable Call call(StepShape shape) {
        int rows = packetRows(shape);
        if (rows == 0) {
            return null;
        } else if (!gathers()) {
            long[] even = {};
            return Call.allToAllFlat(
                    buffer(packets.incoming(), ranks * rows), buffer(packets.outgoing(), ranks * rows), even, even);
        }
        List<Buffer> parts = IntStream.range(0, rank == 0 ? ranks : 0)
                .mapToObj(peer -> buffer(packets.incoming() + 4L * peer * rows * width, rows))
                .toList();
        return Call.gather(parts, buffer(packets.outgoing(), rows), 0);
    }

    @Override
    public void pack(GpuStream stream, StepShape shape) {
        int rows = route == Route.ALL_TO_SHARES ? shape.tokens() : packetRows(shape);
        packets.move(stream, sent, rows, shape.shareRows(), rank, true);
    }

    @Override
    public void unpack(GpuStream stream, StepShape shape) {
        if (!gathers() || rank == 0) {
            int rows = gathers() || route == Route.ALL_TO_SHARES ? packetRows(shape) : shape.tokens();
            packets.move(stream, received, rows, shape.shareRows(), rank, false);
        }
    }

    private boolean gathers() {
        return route == Route.SAMPLED_TO_FIRST || route == Route.COLUMNS_TO_FIRST;
    }

    /** From one rank to another. */
    private int packetRows(StepShape shape) {
        return switch (route) {
            case SAMPLED_TO_FIRST -> shape.sampled();
            case COLUMNS_TO_FIRST -> shape.headRows();
            default -> shape.shareRows();
        };
    }

    private Buffer buffer(long address, int rows) {
        return NcclLink.buffer(address, DataType.FLOAT32, rows, width);
    }

    private static List<List<Run>> sideBySide(List<Integer> widths) {
        List<List<Run>> runs = new ArrayList<>();
        int first = 0;
        for (int count : widths) {
            runs.add(List.of(new Run(first, count)));
            first += count;
        }
        return runs;
    }
}
