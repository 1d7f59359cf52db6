package dev.lungo.cpu.panel;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A weight repacked into panels. Rows and columns beyond the weight's own are zero. */
public final class PanelMatrix implements Matrix {
    private final Weight weight;
    private final PanelKernels kernels;
    private final PanelLayout layout;
    private final RowFormat inputFormat;
    private final int units;
    private final int panels;
    private final long panelBytes;
    private final long address;
    private final PanelReader reader;
    private final PanelKernels.@Nullable Transposer transposer;

    /** @param memory gives zeroed memory */
    public PanelMatrix(Weight weight, RowFormat inputFormat, PanelKernels kernels, SegmentAllocator memory) {
        this.weight = weight;
        this.kernels = kernels;
        this.inputFormat = inputFormat;
        layout = PanelLayouts.of(weight.type());
        units = Math.ceilDiv(weight.columns(), layout.inputs());
        panels = Math.ceilDiv(weight.rows(), kernels.panelRows());
        panelBytes = (long) units * layout.unitBytes(kernels.panelRows());
        address = memory.allocate(panels * panelBytes).address();
        reader = new PanelReader(layout, kernels.panelRows());
        boolean wholeUnits = weight.columns() % layout.inputs() == 0;
        transposer = wholeUnits && layout.onlyMovesHalvesAndWords() ? kernels.transposer(layout) : null;
    }

    @Override
    public void load(int firstRow, MemorySegment staging) {
        int panelRows = kernels.panelRows();
        int rows = Math.min(LOAD_ROWS, weight.rows() - firstRow);
        long rowBytes = weight.rowBytes();
        weight.read(firstRow, rows, staging);
        for (int row = 0; row < rows; row += panelRows) {
            long target = panel((firstRow + row) / panelRows);
            long source = staging.address() + row * rowBytes;
            if (transposer != null && rows - row >= panelRows) {
                transposer.run(source, rowBytes, rowBytes / units, units, target);
            } else {
                PanelPacker.pack(weight.type(), source, rowBytes, Math.min(panelRows, rows - row), panelRows, target);
            }
        }
    }

    @Override
    public void readRow(int row, long output) {
        reader.read(panel(row / kernels.panelRows()), row % kernels.panelRows(), weight.columns(), output);
    }

    @Override
    public long scratchBytes() {
        PanelLayout unpacked = kernels.unpacked(layout);
        return unpacked == null
                ? 0
                : (long) (PanelPlan.MAX_UNPACKED_INPUTS / unpacked.inputs()) * unpacked.unitBytes(kernels.panelRows());
    }

    @Override
    public List<PanelPlan> plans(int tokens, int threads) {
        return PanelPlans.of(this, tokens, threads);
    }

    @Override
    public long bytes() {
        return panels * panelBytes;
    }

    @Override
    public Matrix copy(SegmentAllocator memory) {
        PanelMatrix copy = new PanelMatrix(weight, inputFormat, kernels, memory);
        Raw.copy(address, copy.address, bytes());
        return copy;
    }

    public Product product(PanelPlan plan) {
        return new PanelProduct(this, plan);
    }

    public PanelKernels kernels() {
        return kernels;
    }

    public PanelLayout layout() {
        return layout;
    }

    RowFormat inputFormat() {
        return inputFormat;
    }

    int rows() {
        return weight.rows();
    }

    int columns() {
        return weight.columns();
    }

    int units() {
        return units;
    }

    int panels() {
        return panels;
    }

    /** A pass is one panel of every stream, or else one of the panels that are left over at the end. */
    int passes(int streams) {
        return panels / streams + panels % streams;
    }

    long panelBytes() {
        return panelBytes;
    }

    long panel(int index) {
        return address + index * panelBytes;
    }
}
