package dev.lungo.cuda.attention;

import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.tuning.Plan;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workspace;
import java.util.List;
import java.util.Map;

/** A variant of one of our own attention kernels. */
public sealed interface AttentionKernel {
    String tag();

    List<KernelSource> sources(Heads heads);

    /** Whether a token's bits are those of every other such variant, whatever the other tokens. */
    boolean deterministic(Heads heads);

    long workspaceBytes(Heads heads, int tokens);

    Plan<Attention> plan(Kernels kernels, Heads heads, Workspace workspace);

    /** As {@code attention.cuh} lists them, and one more for a kernel that has it. */
    private static long[] arguments(Heads heads, Attention at, StepShape shape, long last) {
        return new long[] {
            at.step().sequences(), shape.sequences(), at.step().pageTables(),
                    at.queries().address(), at.queries().stride(),
            at.cache().keys(), at.cache().values(), heads.kvHeads(), heads.group(),
                    heads.mask().window(),
            Kernel.bits((float) (at.scale() / Math.log(2))), at.output().address(),
                    at.output().stride(), last
        };
    }

    /** See {@code attend_plain.cu}. */
    record Plain() implements AttentionKernel {
        private static final int WARPS = 4;

        @Override
        public String tag() {
            return "plain";
        }

        @Override
        public List<KernelSource> sources(Heads heads) {
            return List.of(heads.source("attend_plain", 32 * WARPS));
        }

        @Override
        public boolean deterministic(Heads heads) {
            return !heads.suitsTiles();
        }

        @Override
        public long workspaceBytes(Heads heads, int tokens) {
            return 0;
        }

        @Override
        public Plan<Attention> plan(Kernels kernels, Heads heads, Workspace workspace) {
            Kernel kernel = kernels.get(sources(heads).getFirst());
            return (stream, at, shape) -> stream.launch(
                    kernel,
                    new Grid(shape.tokens(), Math.ceilDiv(heads.queryHeads(), WARPS)),
                    arguments(heads, at, shape, 0));
        }
    }

    /**
     * See {@code attend_tiles.cu}.
     *
     * @param shares how many blocks share out the keys
     */
    record Tiled(int warps, int rowTiles, int keys, int shares) implements AttentionKernel {
        static final int MOST_SHARES = 32;

        /** The keys in a tile of every deterministic variant. Large heads leave no room for more. */
        static int usualKeys(Heads heads) {
            return heads.headSize() <= 128 ? 64 : 32;
        }

        @Override
        public String tag() {
            return "tiles-w" + warps + "-r" + 16 * rowTiles + "-k" + keys + "-s" + shares;
        }

        @Override
        public List<KernelSource> sources(Heads heads) {
            KernelSource tiles = heads.source("attend_tiles", 32 * warps)
                    .with(Map.of("ROW_TILES", rowTiles, "KEYS", keys))
                    .withShared((blockRows() + 2 * keys) * (2 * heads.headSize() + 16));
            return shares == 1
                    ? List.of(tiles)
                    : List.of(tiles, heads.source("attend_merge", 32 * Math.ceilDiv(heads.headSize(), 32)));
        }

        @Override
        public boolean deterministic(Heads heads) {
            return shares == 1 && keys == usualKeys(heads);
        }

        @Override
        public long workspaceBytes(Heads heads, int tokens) {
            return shares == 1 ? 0 : (long) tokens * heads.queryHeads() * shares * (4L * heads.headSize() + 16);
        }

        @Override
        public Plan<Attention> plan(Kernels kernels, Heads heads, Workspace workspace) {
            List<Kernel> both = sources(heads).stream().map(kernels::get).toList();
            return (stream, at, shape) -> {
                Grid grid = new Grid(blocks(heads, shape.tokens(), shape.sequences()), shares);
                stream.launch(both.getFirst(), grid, arguments(heads, at, shape, workspace.address()));
                if (shares > 1) {
                    stream.launch(
                            both.getLast(),
                            new Grid(shape.tokens(), heads.queryHeads()),
                            workspace.address(),
                            shares,
                            at.output().address(),
                            at.output().stride());
                }
            };
        }

        /** For each share, the most that any such step needs: every sequence may end in a block with one row. */
        int blocks(Heads heads, int tokens, int sequences) {
            return Math.toIntExact(
                    heads.kvHeads() * (((long) tokens * heads.group() - sequences) / blockRows() + sequences));
        }

        private int blockRows() {
            return 16 * rowTiles * warps;
        }
    }
}
