package dev.lungo.cpu.panel;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.panel.PanelKernels.Streams;
import dev.lungo.cpu.panel.PanelKernels.Tile;
import dev.lungo.cpu.panel.PanelKernels.TileShape;
import dev.lungo.cpu.panel.PanelKernels.Unpacker;
import dev.lungo.graph.ir.RowFormat;
import org.jspecify.annotations.Nullable;

/** The loops around a tile, as a {@link PanelPlan} arranges them. */
final class PanelProduct implements Product {
    private final PanelMatrix matrix;
    private final PanelPlan plan;
    private final PanelLayout tileLayout;
    private final @Nullable Unpacker unpacker;
    private final Streams streams;
    private final int passes;

    private final int chunkUnits;
    private final int nextBytes;
    private final int panelGroups;
    private final int inputStrideBytes;
    private final int outputStrideBytes;
    private final long unitBytes;
    private final long unitInputBytes;
    private final long panelOutputBytes;

    /**
     * By height, for a single panel and then for all streams, made when first needed. Threads may race to fill a slot,
     * and then store the same immutable tile.
     */
    private final @Nullable Tile[] tiles;

    PanelProduct(PanelMatrix matrix, PanelPlan plan) {
        PanelKernels kernels = matrix.kernels();
        PanelLayout layout = matrix.layout();
        if (plan.unpack() && plan.chunkInputs() > PanelPlan.MAX_UNPACKED_INPUTS) {
            throw new IllegalArgumentException(plan + " unpacks more than its scratch memory holds.");
        }
        if (plan.unpack() && plan.streams() > 1) {
            throw new IllegalArgumentException(plan + " has more streams than its scratch memory holds.");
        }
        this.matrix = matrix;
        this.plan = plan;
        tileLayout = plan.unpack() ? requireNonNull(kernels.unpacked(layout)) : layout;
        unpacker = plan.unpack() ? kernels.unpacker(layout) : null;
        // Chunks of equal length: a short last one would pay a tile's set-up for little work.
        int chunks = Math.ceilDiv(matrix.units(), Math.max(1, plan.chunkInputs() / layout.inputs()));
        chunkUnits = Math.ceilDiv(matrix.units(), chunks);
        streams = streams(matrix, plan);
        passes = matrix.passes(streams.count());
        panelGroups = Math.ceilDiv(passes, plan.taskPanels());
        inputStrideBytes = matrix.inputFormat().strideBytes(matrix.columns());
        outputStrideBytes = RowFormat.F32.strideBytes(matrix.rows());
        unitBytes = layout.unitBytes(kernels.panelRows());
        unitInputBytes = (long) (layout.inputs() / RowFormat.BLOCK)
                * matrix.inputFormat().blockBytes();
        panelOutputBytes = 4L * kernels.panelRows();
        // Chunks lie far apart, where no prefetcher would guess, so the tiles of one fetch the next between them.
        int visits = Math.ceilDiv(plan.taskTokens(), plan.tileTokens()) * layout.inputs() / tileLayout.inputs();
        nextBytes = chunks > 1 ? (int) Math.ceilDiv(unitBytes, visits) : 0;
        tiles = new Tile[2 * plan.tileTokens()];
    }

    /** Kernels reach their streams by 32-bit displacements, so a matrix beyond 2 GB has one. */
    private static Streams streams(PanelMatrix matrix, PanelPlan plan) {
        int apart = matrix.panels() / plan.streams();
        return plan.streams() == 1 || apart == 0 || matrix.bytes() > Integer.MAX_VALUE
                ? Streams.ONE
                : new Streams(plan.streams(), apart, (int) (apart * matrix.panelBytes()));
    }

    @Override
    public int tasks(int tokens) {
        return panelGroups * Math.ceilDiv(tokens, plan.taskTokens());
    }

    @Override
    public void prepare(int tokens) {
        prepareTask(Math.min(tokens, plan.taskTokens()));
        prepareTask(tokens % plan.taskTokens());
    }

    private void prepareTask(int tokens) {
        prepareTiles(tokens < plan.tileTokens() ? 0 : plan.tileTokens());
        prepareTiles(tokens % plan.tileTokens());
    }

    private void prepareTiles(int height) {
        if (height > 0 && streams.panelsApart() > 0) {
            tile(height, true);
        }
        if (height > 0 && streams.panelsApart() < passes) {
            tile(height, false);
        }
    }

    @Override
    public void run(
            int task, int tokens, long input, long initial, long initialStrideBytes, long output, long scratch) {
        int firstPass = task % panelGroups * plan.taskPanels();
        int endPass = Math.min(firstPass + plan.taskPanels(), passes);
        int firstToken = task / panelGroups * plan.taskTokens();
        int count = Math.min(plan.taskTokens(), tokens - firstToken);
        long outputs = output + (long) firstToken * outputStrideBytes;
        long starts = initial + firstToken * initialStrideBytes;
        long startStrideBytes = initialStrideBytes;
        for (int unit = 0; unit < matrix.units(); unit += chunkUnits) {
            int units = Math.min(chunkUnits, matrix.units() - unit);
            int tileUnits = units * matrix.layout().inputs() / tileLayout.inputs();
            long inputs = input + (long) firstToken * inputStrideBytes + unit * unitInputBytes;
            for (int pass = firstPass; pass < endPass; pass++) {
                boolean wide = pass < streams.panelsApart();
                int panel = wide ? pass : pass + matrix.panels() - passes;
                long weights = matrix.panel(panel) + unit * unitBytes;
                long column = panel * panelOutputBytes;
                long next = pass + 1 < endPass
                        ? weights + matrix.panelBytes()
                        : matrix.panel(firstPass) + (unit + units) * unitBytes;
                if (unpacker != null) {
                    unpacker.run(weights, units, scratch);
                    weights = scratch;
                }
                sweep(
                        wide,
                        weights,
                        tileUnits,
                        inputs,
                        count,
                        starts + column,
                        startStrideBytes,
                        outputs + column,
                        next);
            }
            starts = outputs;
            startStrideBytes = outputStrideBytes;
        }
    }

    private void sweep(
            boolean wide,
            long weights,
            int units,
            long input,
            int tokens,
            long initial,
            long initialStride,
            long output,
            long next) {
        int height = plan.tileTokens();
        if (tokens >= height) {
            tile(height, wide).run(weights, units, input, tokens / height, initial, initialStride, output, next);
        }
        int rest = tokens % height;
        if (rest > 0) {
            long done = (long) tokens - rest;
            tile(rest, wide)
                    .run(
                            weights,
                            units,
                            input + done * inputStrideBytes,
                            1,
                            initial + done * initialStride,
                            initialStride,
                            output + done * outputStrideBytes,
                            next + done / height * units * nextBytes);
        }
    }

    private Tile tile(int height, boolean wide) {
        int slot = 2 * (height - 1) + (wide ? 1 : 0);
        Tile tile = tiles[slot];
        if (tile == null) {
            tile = matrix.kernels()
                    .tile(new TileShape(
                            tileLayout,
                            matrix.inputFormat(),
                            height,
                            inputStrideBytes,
                            outputStrideBytes,
                            plan.prefetchBytes(),
                            nextBytes,
                            wide ? streams : Streams.ONE));
            tiles[slot] = tile;
        }
        return tile;
    }
}
