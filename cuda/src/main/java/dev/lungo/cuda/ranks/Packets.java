package dev.lungo.cuda.ranks;

import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.weights.Weights;
import dev.lungo.cuda.work.Region;
import dev.lungo.graph.weights.Run;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What all of a program's transfers share, one after another: their kernel, tables of columns and memory. */
public final class Packets {
    public static final KernelSource SOURCE = KernelSource.of("move_rows", 256);

    /** For each rank, the tensor's columns that a packet of this width holds. */
    record Columns(List<List<Run>> byRank, int width) {}

    /**
     * One side of a transfer, as {@code move_rows.cu} takes it.
     *
     * @param join 0 unless the tensor's rows are the step's tokens or sampled rows
     */
    record Side(Region tensor, Columns columns, long join, long sampledRows) {}

    private final Kernel kernel;
    private final Weights weights;
    private final Map<Columns, Long> tables = new HashMap<>();
    private long outgoingBytes;
    private long incomingBytes;
    private long outgoing;
    private long incoming;

    Packets(Kernels kernels, Weights weights) {
        kernel = kernels.get(SOURCE);
        this.weights = weights;
    }

    void reserve(Side sent, long sentRows, Side received, long receivedRows) {
        tables.computeIfAbsent(sent.columns, this::table);
        tables.computeIfAbsent(received.columns, this::table);
        outgoingBytes = Math.max(outgoingBytes, 4 * sentRows * sent.columns.width);
        incomingBytes = Math.max(incomingBytes, 4 * receivedRows * received.columns.width);
    }

    void allocate(Memory memory) {
        outgoing = memory.allocate(outgoingBytes, "what ranks exchange");
        incoming = memory.allocate(incomingBytes, "what ranks exchange");
    }

    long outgoing() {
        return outgoing;
    }

    long incoming() {
        return incoming;
    }

    void move(GpuStream stream, Side side, int rows, int shareRows, int rank, boolean packs) {
        Columns columns = side.columns;
        stream.launch(
                kernel,
                new Grid(rows, Math.ceilDiv(columns.width, SOURCE.threads()), columns.byRank.size()),
                side.tensor.address(),
                side.tensor.stride(),
                packs ? outgoing : incoming,
                columns.width,
                requireNonNull(tables.get(columns)),
                side.join,
                side.sampledRows,
                shareRows,
                rank,
                packs ? 1 : 0);
    }

    private long table(Columns columns) {
        int[] table = new int[columns.byRank.size() * columns.width];
        Arrays.fill(table, -1);
        for (int rank = 0; rank < columns.byRank.size(); rank++) {
            int at = rank * columns.width;
            for (Run run : columns.byRank.get(rank)) {
                for (int column = run.first(); column < run.end(); column++) {
                    table[at++] = column;
                }
            }
        }
        return weights.constant(MemorySegment.ofArray(table));
    }
}
