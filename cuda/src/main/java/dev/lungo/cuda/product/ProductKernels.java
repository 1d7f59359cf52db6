package dev.lungo.cuda.product;

import dev.lungo.cuda.product.ProductKernel.Plain;
import dev.lungo.cuda.product.ProductKernel.Streamed;
import dev.lungo.cuda.product.ProductKernel.Tiled;
import dev.lungo.graph.weights.ElementType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Which variants of our own kernels are worth trying for a product. */
public final class ProductKernels {
    private ProductKernels() {}

    /** The best guess first. At least one is deterministic. */
    public static List<ProductKernel> of(ElementType type, int rows, int tokens, int processors) {
        if (type == ElementType.F32) {
            return List.of(new Plain(4, tokens == 1 ? 1 : 4, 4, 0));
        }
        Set<ProductKernel> kernels = new LinkedHashSet<>();
        boolean floats = !type.isQuantized();
        if (floats && tokens <= 2) {
            kernels.addAll(List.of(
                    new Plain(4, tokens, 4, 0),
                    new Plain(4, tokens, 8, 0),
                    new Plain(8, tokens, 4, 0),
                    new Plain(2, tokens, 8, 0),
                    new Plain(4, tokens, 2, 0),
                    new Plain(4, tokens, 4, 2),
                    new Plain(4, tokens, 4, 6),
                    new Plain(4, tokens, 2, 7)));
        }
        if (tokens <= 8) {
            kernels.add(new Streamed(8, 1, 1, 2, floats ? 2 : 3, 0));
            kernels.add(new Streamed(4, 1, 1, 2, 4, 0));
            if (!floats) {
                kernels.addAll(List.of(
                        new Streamed(8, 1, 1, 2, 4, 0),
                        new Streamed(8, 1, 1, 1, 4, 0),
                        new Streamed(8, 1, 1, 4, 2, 0),
                        new Streamed(4, 1, 1, 2, 6, 0),
                        new Streamed(4, 1, 1, 2, 8, 0),
                        new Streamed(4, 1, 1, 4, 4, 0),
                        new Streamed(4, 1, 1, 4, 5, 0),
                        new Streamed(16, 1, 1, 2, 2, 0),
                        new Streamed(2, 1, 1, 4, 8, 0),
                        new Streamed(4, 2, 1, 2, 4, 0),
                        new Streamed(8, 2, 1, 2, 2, 0),
                        new Streamed(16, 2, 1, 2, 1, 0),
                        new Streamed(8, 1, 1, 2, 3, 32),
                        new Streamed(8, 1, 1, 2, 3, 128),
                        new Streamed(8, 1, 1, 1, 4, 64),
                        new Streamed(4, 1, 1, 2, 6, 32),
                        new Streamed(8, 2, 1, 2, 2, 32)));
            }
            kernels.add(new Streamed(1, 1, 1, 4, 8, 0));
        } else if (tokens <= 64) {
            int tokenTiles = Math.min(4, tokens / 8);
            kernels.add(new Streamed(8, 2, tokenTiles, 1, 2, 0));
            kernels.add(new Streamed(4, 2, tokenTiles, 1, 3, 0));
            kernels.add(new Streamed(4, 2, tokenTiles, 2, 2, 0));
            kernels.add(new Tiled(2, 1, tokens / 8));
            kernels.add(new Tiled(4, 1, tokens / 8));
            kernels.add(new Tiled(4, 2, tokens / 8));
        } else {
            boolean fillsGpu = (long) Math.ceilDiv(rows, 128) * (tokens / 64) >= processors;
            kernels.add(new Tiled(4, fillsGpu ? 2 : 1, 8));
            kernels.add(new Tiled(4, fillsGpu ? 1 : 2, 8));
            kernels.add(new Tiled(8, 2, 8));
        }
        return List.copyOf(kernels);
    }
}
