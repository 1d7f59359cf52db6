package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.BYTES;
import static dev.lungo.cpu.vector.Lanes.FLOATS;
import static dev.lungo.cpu.vector.Lanes.INTS;
import static dev.lungo.cpu.vector.Lanes.LANES;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static dev.lungo.graph.backend.KvType.BLOCK;
import static dev.lungo.graph.backend.StepLimits.PAGE;
import static jdk.incubator.vector.VectorOperators.B2I;
import static jdk.incubator.vector.VectorOperators.I2F;

import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.backend.KvType;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;

/** Says where some of the cache can be read as floats, exactly, until the thread next uses its {@link Scratch}. */
record CacheReader(KvLayout layout) {
    /** Some elements of every key of a page. The first starts a block. */
    long keys(long page, int first, int count) {
        long from = page + (long) first * layout.keyElementStrideBytes();
        if (layout.type() != KvType.Q8_0) {
            return floats(from, count * PAGE);
        }
        long scratch = Scratch.address();
        for (int i = 0; i < count; i += BLOCK) {
            long to = scratch + 4L * i * PAGE;
            Runs.widenHalves(page + layout.keyScalesOffset((first + i) / BLOCK), to, PAGE);
            for (int position = 0; position < PAGE; position += LANES) {
                widenKeys(from + (long) i * PAGE + position, Math.min(BLOCK, count - i), to + 4L * position);
            }
        }
        return scratch;
    }

    long values(long from, int positions) {
        int size = layout.paddedHeadSize();
        if (layout.type() != KvType.Q8_0) {
            return floats(from, positions * size);
        }
        long scratch = Scratch.address();
        int valueBytes = layout.valueBytes();
        for (int i = 0; i < size; i += LANES) {
            widenValues(
                    from + i, from + layout.valueScaleOffset(i / BLOCK), valueBytes, positions, scratch + 4L * i, size);
        }
        return scratch;
    }

    private long floats(long cached, int count) {
        if (layout.type() == KvType.F32) {
            return cached;
        }
        long scratch = Scratch.address();
        Runs.widenHalves(cached, scratch, count);
        return scratch;
    }

    /** One vector of positions. Their scales wait where the first element goes. */
    private static void widenKeys(long codes, int elements, long to) {
        FloatVector scales = FloatVector.fromMemorySegment(FLOATS, ALL, to, ORDER);
        for (int i = 0; i < elements; i++) {
            ((FloatVector) ByteVector.fromMemorySegment(BYTES, ALL, codes + (long) i * PAGE, ORDER)
                            .convertShape(B2I, INTS, 0)
                            .convert(I2F, 0))
                    .mul(scales)
                    .intoMemorySegment(ALL, to + 4L * i * PAGE, ORDER);
        }
    }

    /** One vector of each position's value. */
    private static void widenValues(long codes, long scales, long strideBytes, int positions, long to, int size) {
        for (int i = 0; i < positions; i++) {
            ((FloatVector) ByteVector.fromMemorySegment(BYTES, ALL, codes + i * strideBytes, ORDER)
                            .convertShape(B2I, INTS, 0)
                            .convert(I2F, 0))
                    .mul(Float.float16ToFloat(Raw.getShort(scales + i * strideBytes)))
                    .intoMemorySegment(ALL, to + 4L * i * size, ORDER);
        }
    }
}
