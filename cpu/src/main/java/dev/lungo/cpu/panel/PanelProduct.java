package dev.lungo.cpu.panel;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.panel.PanelKernels.Tile;
import dev.lungo.cpu.panel.PanelKernels.TileShape;
import dev.lungo.cpu.panel.PanelKernels.Unpacker;
import dev.lungo.graph.ir.RowFormat;
import org.jspecify.annotations.Nullable;

/** The loops around a tile, as a {@link ProductPlan} arranges them. */
final class PanelProduct implements Product {
    private final PanelMatrix matrix;
    private final ProductPlan plan;
    private final PanelLayout tileLayout;
    private final @Nullable Unpacker unpacker;
    private final int chunkUnits;
    private final int panelGroups;
    private final int inputStrideBytes;
    private final int outputStrideBytes;
    private final long unitBytes;
    private final long unitInputBytes;
    private final long panelOutputBytes;

    /** By height, made when first needed. Threads may race to fill a slot, and then store the same immutable tile. */
    private final @Nullable Tile[] tiles;

    PanelProduct(PanelMatrix matrix, ProductPlan plan) {
        PanelKernels kernels = matrix.kernels();
        PanelLayout layout = matrix.layout();
        if (plan.unpack() && plan.chunkInputs() > ProductPlan.MAX_UNPACKED_INPUTS) {
            throw new IllegalArgumentException(plan + " unpacks more than its scratch memory holds.");
        }
        this.matrix = matrix;
        this.plan = plan;
        tileLayout = plan.unpack() ? requireNonNull(kernels.unpacked(layout)) : layout;
        unpacker = plan.unpack() ? kernels.unpacker(layout) : null;
        // Chunks of equal length: a short last one would pay a tile's set-up for little work.
        int chunks = Math.ceilDiv(matrix.units(), Math.max(1, plan.chunkInputs() / layout.inputs()));
        chunkUnits = Math.ceilDiv(matrix.units(), chunks);
        panelGroups = Math.ceilDiv(matrix.panels(), plan.taskPanels());
        inputStrideBytes = matrix.inputFormat().strideBytes(matrix.columns());
        outputStrideBytes = RowFormat.F32.strideBytes(matrix.rows());
        unitBytes = layout.unitBytes(kernels.panelRows());
        unitInputBytes = (long) (layout.inputs() / RowFormat.BLOCK)
                * matrix.inputFormat().blockBytes();
        panelOutputBytes = 4L * kernels.panelRows();
        tiles = new Tile[plan.tileTokens() + 1];
    }

    @Override
    public int tasks(int tokens) {
        return panelGroups * Math.ceilDiv(tokens, plan.taskTokens());
    }

    @Override
    public void run(
            int task, int tokens, long input, long initial, long initialStrideBytes, long output, long scratch) {
        int firstPanel = task % panelGroups * plan.taskPanels();
        int endPanel = Math.min(firstPanel + plan.taskPanels(), matrix.panels());
        int firstToken = task / panelGroups * plan.taskTokens();
        int count = Math.min(plan.taskTokens(), tokens - firstToken);
        long outputs = output + (long) firstToken * outputStrideBytes;
        long starts = initial + firstToken * initialStrideBytes;
        long startStrideBytes = initialStrideBytes;
        for (int unit = 0; unit < matrix.units(); unit += chunkUnits) {
            int units = Math.min(chunkUnits, matrix.units() - unit);
            long inputs = input + (long) firstToken * inputStrideBytes + unit * unitInputBytes;
            for (int panel = firstPanel; panel < endPanel; panel++) {
                long weights = matrix.panel(panel) + unit * unitBytes;
                long column = panel * panelOutputBytes;
                if (unpacker == null) {
                    sweep(weights, units, inputs, count, starts + column, startStrideBytes, outputs + column);
                } else {
                    unpacker.run(weights, units, scratch);
                    int blocks = units * matrix.layout().inputs() / tileLayout.inputs();
                    sweep(scratch, blocks, inputs, count, starts + column, startStrideBytes, outputs + column);
                }
            }
            starts = outputs;
            startStrideBytes = outputStrideBytes;
        }
    }

    private void sweep(long weights, int units, long input, int tokens, long initial, long initialStride, long output) {
        int height = plan.tileTokens();
        if (tokens >= height) {
            tile(height).run(weights, units, input, tokens / height, initial, initialStride, output);
        }
        int rest = tokens % height;
        if (rest > 0) {
            long done = (long) tokens - rest;
            tile(rest)
                    .run(
                            weights,
                            units,
                            input + done * inputStrideBytes,
                            1,
                            initial + done * initialStride,
                            initialStride,
                            output + done * outputStrideBytes);
        }
    }

    private Tile tile(int height) {
        Tile tile = tiles[height];
        if (tile == null) {
            tile = matrix.kernels()
                    .tile(new TileShape(
                            tileLayout,
                            matrix.inputFormat(),
                            height,
                            inputStrideBytes,
                            outputStrideBytes,
                            plan.prefetchBytes()));
            tiles[height] = tile;
        }
        return tile;
    }
}
