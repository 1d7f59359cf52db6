package dev.lungo.cuda.product;

import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.tuning.Plan;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.cuda.weights.Packing;
import dev.lungo.graph.weights.ElementType;
import java.util.Map;

/** A variant of one of our own product kernels. */
public sealed interface ProductKernel {
    String tag();

    KernelSource source(Packing packing);

    Grid grid(int rows, int tokens);

    /** Whether a token's bits are those of every other such variant, whatever the other tokens. */
    boolean deterministic(ElementType type);

    default Plan<Product> plan(Kernels kernels, Packing packing) {
        Kernel kernel = kernels.get(source(packing));
        return (stream, product, shape) -> {
            Matrix matrix = product.matrix();
            int tokens = shape.count(product.rows());
            stream.launch(
                    kernel,
                    grid(matrix.rows(), tokens),
                    matrix.address(),
                    matrix.rows(),
                    matrix.chunks(),
                    product.input(),
                    tokens,
                    product.added().address(),
                    product.added().stride(),
                    product.output().address(),
                    product.output().stride());
        };
    }

    /** See {@code product_plain.cu}. */
    record Plain(int warps, int tokens, int depth, int prefetchKib) implements ProductKernel {
        @Override
        public String tag() {
            return "plain-w" + warps + "-t" + tokens + "-d" + depth + "-p" + prefetchKib;
        }

        @Override
        public KernelSource source(Packing packing) {
            return KernelSource.of("product_plain", 32 * warps)
                    .with(packing.macros())
                    .with("TOKENS", tokens)
                    .with("DEPTH", depth)
                    .with("PREFETCH_BYTES", 1024 * prefetchKib);
        }

        @Override
        public Grid grid(int rows, int count) {
            return new Grid(rows / warps, Math.ceilDiv(count, tokens));
        }

        @Override
        public boolean deterministic(ElementType type) {
            return type == ElementType.F32;
        }
    }

    /** See {@code product_stream.cu}. */
    record Streamed(int warps, int rowTiles, int tokenTiles, int depth, int blocks, int prefetchKib)
            implements ProductKernel {
        @Override
        public String tag() {
            return "stream-w" + warps + "-r" + 16 * rowTiles + "-t" + 8 * tokenTiles + "-d" + depth + "-b" + blocks
                    + "-p" + prefetchKib;
        }

        @Override
        public KernelSource source(Packing packing) {
            return KernelSource.of("product_stream", 32 * warps)
                    .with(packing.macros())
                    .with(Map.of(
                            "ROW_TILES",
                            rowTiles,
                            "TOKEN_TILES",
                            tokenTiles,
                            "DEPTH",
                            depth,
                            "BLOCKS",
                            blocks,
                            "PREFETCH_BYTES",
                            1024 * prefetchKib));
        }

        @Override
        public Grid grid(int rows, int tokens) {
            return new Grid(rows / (16 * rowTiles), Math.ceilDiv(tokens, 8 * tokenTiles));
        }

        @Override
        public boolean deterministic(ElementType type) {
            return warps == 1;
        }
    }

    /** See {@code product_tiles.cu}. */
    record Tiled(int warps, int rowTiles, int tokenTiles) implements ProductKernel {
        private static final int TOKEN_BYTES = 2 * Packing.CHUNK + 32;

        @Override
        public String tag() {
            return "tiles-w" + warps + "-r" + 16 * rowTiles + "-t" + 8 * tokenTiles;
        }

        @Override
        public KernelSource source(Packing packing) {
            return KernelSource.of("product_tiles", 32 * warps)
                    .with(packing.macros())
                    .with(Map.of("ROW_TILES", rowTiles, "TOKEN_TILES", tokenTiles))
                    .withShared(2 * 8 * tokenTiles * TOKEN_BYTES);
        }

        @Override
        public Grid grid(int rows, int tokens) {
            return new Grid(Math.ceilDiv(rows, 16 * rowTiles * warps) * Math.ceilDiv(tokens, 8 * tokenTiles), 1);
        }

        @Override
        public boolean deterministic(ElementType type) {
            return true;
        }
    }
}
