package dev.lungo.cuda.rows;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.Workshop;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Finds the likeliest tokens on the GPU, so that a few numbers cross the bus and not every logit. */
public final class Ranking {
    public static final int MOST = 64;

    private static final int THREADS = 256;
    private static final int SHARE = 16;
    /** Rows that one launch ranks. */
    private static final int BATCH = 64;

    public static final KernelSource SOURCE =
            KernelSource.of("likeliest", THREADS).with("SHARE", SHARE);

    private final GpuStream stream;
    private final Kernel kernel;
    private final Region logits;
    /** For each row and slice, its highest keys in falling order. The kernel writes them straight to the host. */
    private final MemorySegment ranked;
    /** For each slice, how many of its keys the merge has taken. */
    private final int[] taken;

    // What `ranked` holds. The arguments and the grid are kept so that a steady step allocates nothing.
    private final long[] arguments = new long[5];
    private Grid grid = new Grid(0, 0);
    private int firstRow;
    private int rows;
    private int rankedVocabulary;
    private int rankedCount;

    public Ranking(Workshop workshop, Memory memory, Region logits, int width) {
        stream = workshop.stream();
        kernel = workshop.kernels().get(SOURCE);
        this.logits = logits;
        taken = new int[slices(width)];
        ranked = memory.pinned(8L * BATCH * taken.length * MOST);
    }

    /** The logits are about to change. */
    public void forget() {
        rows = 0;
    }

    /** As {@link dev.lungo.graph.backend.Program#readLikeliest}, for one of {@code sampled} rows. */
    public void read(int row, int sampled, int vocabulary, int count, int[] tokens, float[] values) {
        if (row < firstRow || row >= firstRow + rows || vocabulary != rankedVocabulary || count > rankedCount) {
            rank(row, Math.min(BATCH, sampled - row), vocabulary, count);
        }
        int slices = slices(vocabulary);
        Arrays.fill(taken, 0);
        for (int place = 0; place < count; place++) {
            long best = 0;
            int bestSlice = 0;
            for (int slice = 0; slice < slices; slice++) {
                long key = ranked.getAtIndex(
                        JAVA_LONG, ((long) (row - firstRow) * slices + slice) * rankedCount + taken[slice]);
                if (Long.compareUnsigned(key, best) > 0) {
                    best = key;
                    bestSlice = slice;
                }
            }
            taken[bestSlice]++;
            int ordered = (int) (best >>> 32);
            tokens[place] = ~(int) best;
            values[place] = Float.intBitsToFloat(ordered < 0 ? ordered & Integer.MAX_VALUE : ~ordered);
        }
    }

    private void rank(int first, int count, int vocabulary, int places) {
        forget();
        if (grid.x() != count || grid.y() != slices(vocabulary)) {
            grid = new Grid(count, slices(vocabulary));
        }
        arguments[0] = logits.address() + 4L * first * logits.stride();
        arguments[1] = logits.stride();
        arguments[2] = vocabulary;
        arguments[3] = places;
        arguments[4] = ranked.address();
        stream.launch(kernel, grid, arguments);
        stream.synchronize();
        firstRow = first;
        rows = count;
        rankedVocabulary = vocabulary;
        rankedCount = places;
    }

    private static int slices(int vocabulary) {
        return Math.ceilDiv(vocabulary, THREADS * SHARE);
    }
}
