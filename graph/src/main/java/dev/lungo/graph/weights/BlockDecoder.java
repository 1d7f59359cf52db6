package dev.lungo.graph.weights;

import static dev.lungo.graph.weights.BlockBytes.SHORT;
import static dev.lungo.graph.weights.BlockBytes.half;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.stream.Stream;

/** What the bytes of each {@link ElementType} mean. Every faster reader of weights is held to this one. */
public final class BlockDecoder {
    private static final ValueLayout.OfFloat FLOAT = ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(LITTLE_ENDIAN);

    /** A class of its own, because every load decodes float vectors and few decode a block. */
    private static final class Levels {
        static final int[][] BY_TYPE = Stream.of(ElementType.values())
                .map(type -> type.isQuantized() ? BlockParts.levels(type) : new int[0])
                .toArray(int[][]::new);
    }

    private BlockDecoder() {}

    /** All rows of a vector or a small matrix, one after another. */
    public static float[] decode(Weight weight) {
        float[] values = new float[Math.multiplyExact(weight.rows(), weight.columns())];
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(weight.bytes(), 64);
            weight.read(0, weight.rows(), bytes);
            decode(weight.type(), bytes, 0, values, values.length);
        }
        return values;
    }

    /** Decodes {@code count} elements, a whole number of blocks, to the start of {@code into}. Allocates nothing. */
    public static void decode(ElementType type, MemorySegment source, long offsetBytes, float[] into, int count) {
        long end = Math.addExact(offsetBytes, type.bytes(count));
        switch (type) {
            case F32 -> MemorySegment.copy(source, FLOAT, offsetBytes, into, 0, count);
            case F16 -> {
                for (int i = 0; i < count; i++) {
                    into[i] = half(source, offsetBytes + 2L * i);
                }
            }
            case BF16 -> {
                for (int i = 0; i < count; i++) {
                    into[i] = Float.intBitsToFloat(source.get(SHORT, offsetBytes + 2L * i) << 16);
                }
            }
            default -> {
                int first = 0;
                for (long at = offsetBytes; at < end; at += type.blockBytes()) {
                    block(type, source, at, into, first);
                    first += type.blockElements();
                }
            }
        }
    }

    private static void block(ElementType type, MemorySegment source, long at, float[] into, int first) {
        int[] levels = Levels.BY_TYPE[type.ordinal()];
        boolean hasMinimum = BlockParts.hasMinimum(type);
        for (int start = 0; start < type.blockElements(); start += 8) {
            float scale = BlockParts.scale(type, source, at, start) * BlockParts.multiplier(type, source, at, start);
            // Adding a negative zero changes nothing, not even the sign of a zero.
            float minimum = hasMinimum
                    ? BlockParts.minimum(type, source, at) * BlockParts.minimumMultiplier(type, source, at, start)
                    : -0f;
            long codes = BlockParts.codes(type, source, at, start / 8);
            for (int i = 0; i < 8; i++) {
                into[first + start + i] = scale * levels[(int) (codes >>> (8 * i)) & 0xff] + minimum;
            }
        }
    }
}
