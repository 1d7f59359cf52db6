package dev.lungo.cpu.panel;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.kernel.ProductPlan;

/**
 * How a product is cut up. No choice here changes its bits: each output is always summed in the order of its inputs.
 *
 * @param tileTokens tokens that share each load of weights
 * @param unpack whether a chunk of a panel is decoded once into scratch memory, rather than by every tile
 * @param chunkInputs inputs taken at a time, so that a panel's chunk stays in the first-level cache
 * @param taskTokens with {@code taskPanels}, the block of output that one task computes
 * @param prefetchBytes how far ahead of a tile its weights are fetched; 0 for not at all
 * @param streams distant panels that a tile reads side by side, each {@code taskPanels} long in a task. A core's own
 *     prefetcher keeps more memory in flight for several streams than for one
 */
public record PanelPlan(
        int tileTokens, boolean unpack, int chunkInputs, int taskTokens, int taskPanels, int prefetchBytes, int streams)
        implements ProductPlan {
    /** Scratch memory is reserved for unpacking this many inputs. */
    public static final int MAX_UNPACKED_INPUTS = 2048;

    @Override
    public String tag() {
        return "tile" + tileTokens + (unpack ? "-unpacked" : "") + "-chunk" + chunkInputs + "-task" + taskTokens + "x"
                + taskPanels + "-ahead" + prefetchBytes + (streams > 1 ? "-streams" + streams : "");
    }

    @Override
    public Product bind(Matrix matrix) {
        return ((PanelMatrix) matrix).product(this);
    }
}
