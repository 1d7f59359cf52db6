package dev.lungo.cpu.panel;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.RowFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The plans worth trying for a product: the heuristic's, and then that plan with one choice changed at a time. */
final class ProductPlans {
    /** Up to here, a product waits for memory rather than for arithmetic. */
    private static final int STREAMING_TOKENS = 16;

    /** Each task starts a new stream of weights, which takes a while to reach full speed. */
    private static final long STREAM_BYTES = 512 << 10;

    private final PanelMatrix matrix;
    private final PanelKernels kernels;
    private final int tokens;
    private final int threads;
    private final Set<ProductPlan> plans = new LinkedHashSet<>();

    private ProductPlans(PanelMatrix matrix, int tokens, int threads) {
        this.matrix = matrix;
        this.kernels = matrix.kernels();
        this.tokens = tokens;
        this.threads = threads;
    }

    static List<ProductPlan> of(PanelMatrix matrix, int tokens, int threads) {
        ProductPlans list = new ProductPlans(matrix, tokens, threads);
        if (tokens <= STREAMING_TOKENS) {
            list.addStreaming();
        }
        if (tokens > STREAMING_TOKENS / 2) {
            list.addBlocked();
        }
        return List.copyOf(list.plans);
    }

    private void addStreaming() {
        int tile = Math.min(tokens, kernels.maxTileTokens(matrix.layout()));
        int tasks = threads * Math.clamp(matrix.panels() * matrix.panelBytes() / (threads * STREAM_BYTES), 1, 16);
        for (int prefetchBytes : new int[] {2048, 1024, 4096, 512}) {
            addStreaming(tile, tasks, prefetchBytes);
        }
        addStreaming(tile, threads, 2048);
        addStreaming(tile, 3 * tasks, 2048);
        if (tile > 2) {
            addStreaming(Integer.highestOneBit(tile - 1), tasks, 2048);
        }
    }

    private void addStreaming(int tile, int tasks, int prefetchBytes) {
        int wholeRow = matrix.units() * matrix.layout().inputs();
        plans.add(new ProductPlan(
                tile, false, wholeRow, STREAMING_TOKENS, Math.ceilDiv(matrix.panels(), tasks), prefetchBytes));
    }

    private void addBlocked() {
        boolean unpack = kernels.unpacked(matrix.layout()) != null;
        // A task's inputs and outputs share the second-level cache, and float inputs take more of it.
        int most = matrix.inputFormat() == RowFormat.Q8 ? 256 : 128;
        int panels = Math.clamp(matrix.panels() / (4L * threads), 1, 128 / kernels.panelRows());
        addBlocked(0, unpack, 512, most, panels);
        addBlocked(1, unpack, 512, most, panels);
        addBlocked(0, false, 512, most, panels);
        addBlocked(0, unpack, 256, most, panels);
        addBlocked(0, unpack, 1024, most, panels);
        addBlocked(0, unpack, 512, most / 2, panels);
        addBlocked(0, unpack, 512, most * 2, panels);
        addBlocked(0, unpack, 512, most, Math.ceilDiv(panels, 2));
        addBlocked(0, unpack, 512, most, panels * 2);
    }

    private void addBlocked(int shorterBy, boolean unpack, int chunkInputs, int mostTokens, int panels) {
        PanelLayout layout = unpack ? requireNonNull(kernels.unpacked(matrix.layout())) : matrix.layout();
        int tile = Math.max(1, kernels.maxTileTokens(layout) - shorterBy);
        int taskTokens = Math.ceilDiv(Math.min(tokens, mostTokens), tile) * tile;
        plans.add(new ProductPlan(tile, unpack, chunkInputs, taskTokens, panels, 0));
    }
}
