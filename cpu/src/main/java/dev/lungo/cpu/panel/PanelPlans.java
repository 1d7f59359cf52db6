package dev.lungo.cpu.panel;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.RowFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The plans worth trying for a product: the heuristic's, and then that plan with one choice changed at a time. */
final class PanelPlans {
    /** Up to here, a product waits for memory rather than for arithmetic. */
    private static final int STREAMING_TOKENS = 16;

    /** Each task starts new streams of weights, which take a while to reach full speed. */
    private static final long TASK_BYTES = 1 << 20;
    /** Just enough to show a core's own prefetcher the order of the lines. */
    private static final int NEAR_PREFETCH_BYTES = 256;
    /** Unpacked, this many weights fit the first-level cache beside a tile's inputs. */
    private static final int CHUNK_WEIGHTS = 16 << 10;
    /** Their inputs and outputs share the second-level cache. */
    private static final int TASK_TOKENS = 128;

    private final PanelMatrix matrix;
    private final PanelKernels kernels;
    private final int tokens;
    private final int threads;
    private final Set<PanelPlan> plans = new LinkedHashSet<>();

    private PanelPlans(PanelMatrix matrix, int tokens, int threads) {
        this.matrix = matrix;
        this.kernels = matrix.kernels();
        this.tokens = tokens;
        this.threads = threads;
    }

    static List<PanelPlan> of(PanelMatrix matrix, int tokens, int threads) {
        PanelPlans list = new PanelPlans(matrix, tokens, threads);
        boolean mayBlock = tokens > STREAMING_TOKENS / 2;
        // Blocks of 256 take so long to decode that unpacking them pays as soon as three tiles share it.
        boolean blockFirst = mayBlock && matrix.layout().inputs() > RowFormat.BLOCK;
        if (blockFirst) {
            list.addBlocked();
        }
        if (tokens <= STREAMING_TOKENS) {
            list.addStreaming();
        }
        if (mayBlock && !blockFirst) {
            list.addBlocked();
        }
        return List.copyOf(list.plans);
    }

    private void addStreaming() {
        int tile = Math.min(tokens, kernels.maxTileTokens(matrix.layout()));
        int tasks = threads * Integer.highestOneBit(Math.clamp(matrix.bytes() / (threads * TASK_BYTES), 1, 16));
        int most = kernels.maxStreams(matrix.layout(), tile);
        // A second tile reads its panels again, and several at once may have left the cache by then.
        int streams = tokens > tile ? 1 : evenlyShared(most);
        // Over all streams: 2 KiB with 256-bit vectors, and 4 KiB with 512-bit ones.
        int ahead = 128 * kernels.panelRows();
        PanelPlan near = streaming(tile, tasks, evenlyShared(Math.min(2, streams)), NEAR_PREFETCH_BYTES);
        if (kernels.prefersFewStreams()) {
            plans.add(needsLittleArithmetic() ? near : streaming(tile, tasks, 1, prefetchBytes(1, ahead)));
        }
        addStreaming(tile, tasks, streams, ahead);
        plans.add(near);
        addStreaming(tile, tasks, streams, 0);
        addStreaming(tile, tasks, streams, 2 * ahead);
        addStreaming(tile, tasks, Math.max(1, streams - 1), 2 * ahead);
        addStreaming(tile, tasks, streams == 1 ? most : 1, ahead);
        addStreaming(tile, threads, streams, ahead);
        // Tiny tasks win when a matrix is timed alone, and then lose in a model, where matrices share a loop.
        if (matrix.bytes() / (3L * tasks) >= TASK_BYTES / 8) {
            addStreaming(tile, 3 * tasks, streams, ahead);
        }
        if (tile > 2) {
            addStreaming(Integer.highestOneBit(tile - 1), tasks, streams, ahead);
        }
    }

    /** With more tokens, or codes of under four bits, only a distant prefetch keeps memory at work. */
    private boolean needsLittleArithmetic() {
        return tokens == 1 && !(matrix.layout().content() instanceof PanelLayout.Codes codes && codes.bits() < 4);
    }

    /** The most streams that leave the busiest thread at most a sixteenth more panels than one stream would. */
    private int evenlyShared(int most) {
        int share = Math.ceilDiv(matrix.panels(), threads);
        int streams = most;
        while (Math.ceilDiv(matrix.passes(streams), threads) * streams > share + share / 16) {
            streams--;
        }
        return streams;
    }

    private void addStreaming(int tile, int tasks, int streams, int aheadBytes) {
        plans.add(streaming(tile, tasks, streams, prefetchBytes(streams, aheadBytes)));
    }

    private PanelPlan streaming(int tile, int tasks, int streams, int prefetchBytes) {
        int wholeRow = matrix.units() * matrix.layout().inputs();
        int taskPanels = Math.ceilDiv(matrix.passes(streams), tasks);
        return new PanelPlan(tile, false, wholeRow, STREAMING_TOKENS, taskPanels, prefetchBytes, streams);
    }

    private int prefetchBytes(int streams, int aheadBytes) {
        // A block of 256 is read in bursts, which run up to a third of it ahead of an even pace of prefetches.
        PanelLayout layout = matrix.layout();
        int lead = aheadBytes > 0 && layout.inputs() > RowFormat.BLOCK ? layout.unitBytes(kernels.panelRows()) / 3 : 0;
        return (aheadBytes / streams + lead) / 64 * 64;
    }

    private void addBlocked() {
        boolean unpack = kernels.unpacked(matrix.layout()) != null;
        int chunk = CHUNK_WEIGHTS / kernels.panelRows();
        int panels = Math.clamp(matrix.panels() / (4L * threads), 1, 128 / kernels.panelRows());
        addBlocked(0, unpack, chunk, TASK_TOKENS, panels);
        addBlocked(1, unpack, chunk, TASK_TOKENS, panels);
        addBlocked(0, false, chunk, TASK_TOKENS, panels);
        addBlocked(0, unpack, chunk / 2, TASK_TOKENS, panels);
        addBlocked(0, unpack, chunk * 2, TASK_TOKENS, panels);
        addBlocked(0, unpack, chunk, TASK_TOKENS / 2, panels);
        addBlocked(0, unpack, chunk, TASK_TOKENS * 2, panels);
        addBlocked(0, unpack, chunk, TASK_TOKENS, Math.ceilDiv(panels, 2));
        addBlocked(0, unpack, chunk, TASK_TOKENS, panels * 2);
    }

    private void addBlocked(int shorterBy, boolean unpack, int chunkInputs, int mostTokens, int panels) {
        PanelLayout layout = unpack ? requireNonNull(kernels.unpacked(matrix.layout())) : matrix.layout();
        int tile = Math.max(1, kernels.maxTileTokens(layout) - shorterBy);
        int taskTokens = Math.ceilDiv(Math.min(tokens, mostTokens), tile) * tile;
        plans.add(new PanelPlan(tile, unpack, chunkInputs, taskTokens, panels, 0, 1));
    }
}
