package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.FLOATS;
import static dev.lungo.cpu.vector.Lanes.LANES;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static dev.lungo.cpu.vector.Lanes.VECTOR_BYTES;
import static dev.lungo.cpu.vector.MultiplyAdd.WIDTH;
import static dev.lungo.graph.backend.StepLimits.PAGE;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import dev.lungo.cpu.attention.AttentionKernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.memory.Raw;
import jdk.incubator.vector.FloatVector;

/** Attention's inner loops: keys and values are the weights of a {@link MultiplyAdd}. */
final class VectorAttention implements AttentionKernels {
    private final KvLayout layout;
    private final CacheReader cache;
    private final float scale;
    private final int paddedSize;
    private final int highestOffset;
    private final int totalOffset;
    private final MultiplyAdd scoring;
    private final MultiplyAdd mixing;

    VectorAttention(KvLayout layout, float scale) {
        this.layout = layout;
        cache = new CacheReader(layout);
        this.scale = scale;
        paddedSize = layout.paddedHeadSize();
        highestOffset = AttentionKernels.highestOffset(layout);
        totalOffset = AttentionKernels.totalOffset(layout);
        scoring = new MultiplyAdd(4L * PAGE, AttentionKernels.queryBytes(layout), SCORE_ROW_BYTES);
        mixing = new MultiplyAdd(4L * paddedSize, SCORE_ROW_BYTES, AttentionKernels.partialBytes(layout));
    }

    /** Enough to pay for widening the cache. */
    @Override
    public int maxRows() {
        return 16;
    }

    @Override
    public void scores(int rows, long queries, long keys, int pages, long scores, long values) {
        int chunk = Scratch.FLOATS / PAGE;
        for (int page = 0; page < pages; page++) {
            long output = scores + 4L * page * PAGE;
            for (int first = 0; first < layout.headSize(); first += chunk) {
                int count = Math.min(chunk, layout.headSize() - first);
                long floats = cache.keys(keys + (long) page * layout.keyPageBytes(), first, count);
                long starts = first == 0 ? MultiplyAdd.ZEROS : output;
                long startStrideBytes = first == 0 ? 0 : SCORE_ROW_BYTES;
                scoring.run(rows, PAGE, count, floats, queries + 4L * first, starts, startStrideBytes, output);
            }
        }
        for (int row = 0; row < rows; row++) {
            Runs.scale(scores + (long) row * SCORE_ROW_BYTES, pages * PAGE, scale);
        }
    }

    @Override
    public void softmax(long scores, int pages, int skipped, int lastUsed, long partial) {
        int slots = pages * PAGE;
        fill(scores, 0, skipped, Float.NEGATIVE_INFINITY);
        fill(scores, slots - PAGE + lastUsed, slots, Float.NEGATIVE_INFINITY);
        float highest = highest(scores, slots);
        Runs.exponentiate(scores, slots, highest);
        fill(partial, 0, paddedSize, 0);
        Raw.putFloat(partial + highestOffset, highest);
        Raw.putFloat(partial + totalOffset, total(scores, pages));
    }

    @Override
    public void mix(int rows, long scores, long values, int positions, long partials) {
        int chunk = Scratch.FLOATS / paddedSize;
        for (int first = 0; first < positions; first += chunk) {
            int count = Math.min(chunk, positions - first);
            long floats = cache.values(values + (long) first * layout.valueBytes(), count);
            for (int element = 0; element < paddedSize; element += WIDTH) {
                int width = Math.min(WIDTH, paddedSize - element);
                long weights = floats + 4L * element;
                long sums = partials + 4L * element;
                mixing.run(rows, width, count, weights, scores + 4L * first, sums, mixing.outputStrideBytes(), sums);
            }
        }
    }

    @Override
    public void merge(long running, long later) {
        float runningHighest = Raw.getFloat(running + highestOffset);
        float laterHighest = Raw.getFloat(later + highestOffset);
        float highest = Math.max(runningHighest, laterHighest);
        // StrictMath, because the interpreter's and the JIT's Math may differ in the last bit.
        float runningShare = (float) StrictMath.exp(runningHighest - highest);
        float laterShare = (float) StrictMath.exp(laterHighest - highest);
        Runs.combine(running, runningShare, later, laterShare, paddedSize);
        Raw.putFloat(running + highestOffset, highest);
        Raw.putFloat(
                running + totalOffset,
                runningShare * Raw.getFloat(running + totalOffset) + laterShare * Raw.getFloat(later + totalOffset));
    }

    @Override
    public void finish(long partial, long output) {
        float total = Raw.getFloat(partial + totalOffset);
        for (int i = 0; i < layout.headSize(); i++) {
            Raw.putFloat(output, i, Raw.getFloat(partial, i) / total);
        }
    }

    private static float highest(long scores, int slots) {
        long lanes = Scratch.address();
        FloatVector peaks = FloatVector.broadcast(FLOATS, Float.NEGATIVE_INFINITY);
        for (int i = 0; i < slots; i += LANES) {
            peaks = peaks.max(fromMemorySegment(FLOATS, ALL, scores + 4L * i, ORDER));
        }
        peaks.intoMemorySegment(ALL, lanes, ORDER);
        float highest = Float.NEGATIVE_INFINITY;
        for (int i = 0; i < LANES; i++) {
            highest = Math.max(highest, Raw.getFloat(lanes, i));
        }
        return highest;
    }

    /** Down the pages, then across a page: an order that every vector size shares. */
    private static float total(long scores, int pages) {
        long sums = Scratch.address();
        for (int at = 0; at < 4 * PAGE; at += VECTOR_BYTES) {
            FloatVector sum = FloatVector.zero(FLOATS);
            for (int page = 0; page < pages; page++) {
                sum = sum.add(fromMemorySegment(FLOATS, ALL, scores + 4L * page * PAGE + at, ORDER));
            }
            sum.intoMemorySegment(ALL, sums + at, ORDER);
        }
        float total = 0;
        for (int i = 0; i < PAGE; i++) {
            total += Raw.getFloat(sums, i);
        }
        return total;
    }

    private static void fill(long floats, int from, int end, float value) {
        for (int i = from; i < end; i++) {
            Raw.putFloat(floats, i, value);
        }
    }
}
