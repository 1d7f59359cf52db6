package dev.lungo.cpu.panel;

import dev.lungo.graph.ir.RowFormat;

/**
 * How a product is cut up. No choice here changes its bits: each output is always summed in the order of its inputs.
 *
 * @param tileTokens tokens that share each load of weights
 * @param unpack whether a chunk of a panel is decoded once into scratch memory, rather than by every tile
 * @param chunkInputs inputs taken at a time, so that a panel's chunk stays in the first-level cache
 * @param taskTokens with {@code taskPanels}, the block of output that one task computes
 * @param prefetchBytes how far ahead of a tile its weights are fetched; 0 for not at all
 */
public record ProductPlan(
        int tileTokens, boolean unpack, int chunkInputs, int taskTokens, int taskPanels, int prefetchBytes) {
    /** Scratch memory is reserved for unpacking this many inputs. */
    public static final int MAX_UNPACKED_INPUTS = 2048;

    /** Up to here, a product waits for memory rather than for arithmetic. */
    private static final int STREAMING_TOKENS = 16;

    /** Each task starts a new stream of weights, which takes a while to reach full speed. */
    private static final long STREAM_BYTES = 512 << 10;

    static ProductPlan heuristic(PanelMatrix matrix, int tokens, int threads) {
        PanelKernels kernels = matrix.kernels();
        PanelLayout layout = matrix.layout();
        int panels = matrix.panels();
        if (tokens <= STREAMING_TOKENS) {
            int tasks = threads * Math.clamp(panels * matrix.panelBytes() / (threads * STREAM_BYTES), 1, 16);
            int wholeRow = matrix.units() * layout.inputs();
            return new ProductPlan(
                    kernels.maxTileTokens(layout),
                    false,
                    wholeRow,
                    STREAMING_TOKENS,
                    Math.ceilDiv(panels, tasks),
                    2048);
        }
        PanelLayout unpacked = kernels.unpacked(layout);
        int tileTokens = kernels.maxTileTokens(unpacked == null ? layout : unpacked);
        // A task's inputs and outputs share the second-level cache, and float inputs take more of it.
        int mostTokens = matrix.inputFormat() == RowFormat.Q8 ? 256 : 128;
        int taskTokens = Math.ceilDiv(Math.min(tokens, mostTokens), tileTokens) * tileTokens;
        int taskPanels = Math.clamp(panels / (4L * threads), 1, 128 / kernels.panelRows());
        return new ProductPlan(tileTokens, unpacked != null, 512, taskTokens, taskPanels, 0);
    }
}
