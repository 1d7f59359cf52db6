package dev.lungo.graph.weights;

import static dev.lungo.graph.weights.BlockBytes.INT;
import static dev.lungo.graph.weights.BlockBytes.SHORT;
import static dev.lungo.graph.weights.BlockBytes.bits;
import static dev.lungo.graph.weights.BlockBytes.half;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** What the bytes of each {@link ElementType} mean. Every faster reader of weights is held to this one. */
public final class BlockDecoder {
    private static final ValueLayout.OfFloat FLOAT = ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(LITTLE_ENDIAN);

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
        switch (type) {
            case Q8_0 -> q8(source, at, into, first);
            case Q4_0 -> centred(source, half(source, at), 8, 0, at + 2, into, first);
            case Q5_0 -> centred(source, half(source, at), 16, source.get(INT, at + 2), at + 6, into, first);
            case Q4_1 -> shifted(source, at, 0, at + 4, into, first);
            case Q5_1 -> shifted(source, at, source.get(INT, at + 4), at + 8, into, first);
            case Q4_K, Q5_K -> grouped(source, at, type == ElementType.Q5_K, into, first);
            case Q6_K -> q6k(source, at, into, first);
            case Q3_K -> q3k(source, at, into, first);
            case Q2_K -> q2k(source, at, into, first);
            default -> coded(type, source, at, into, first);
        }
    }

    /** A half scale, then 32 signed bytes. */
    private static void q8(MemorySegment source, long at, float[] into, int first) {
        float scale = half(source, at);
        for (int i = 0; i < 32; i++) {
            into[first + i] = scale * source.get(ValueLayout.JAVA_BYTE, at + 2 + i);
        }
    }

    /** Q4_0 and Q5_0: a half scale, for Q5_0 a word of fifth bits, then the nibbles. */
    private static void centred(
            MemorySegment source, float scale, int centre, int fifthBits, long nibbles, float[] into, int first) {
        for (int i = 0; i < 32; i++) {
            into[first + i] = scale * (level(source, nibbles, fifthBits, i) - centre);
        }
    }

    /** Q4_1 and Q5_1: a half scale and a half minimum, for Q5_1 a word of fifth bits, then the nibbles. */
    private static void shifted(MemorySegment source, long at, int fifthBits, long nibbles, float[] into, int first) {
        float scale = half(source, at);
        float minimum = half(source, at + 2);
        for (int i = 0; i < 32; i++) {
            into[first + i] = scale * level(source, nibbles, fifthBits, i) + minimum;
        }
    }

    /** Sixteen bytes hold elements 0 to 15 in their low nibbles and 16 to 31 in their high ones. */
    private static int level(MemorySegment source, long nibbles, int fifthBits, int element) {
        return bits(source, nibbles + element % 16, element / 16 * 4, 4) | ((fifthBits >>> element) & 1) << 4;
    }

    /**
     * Q4_K and Q5_K: eight groups of 32. Two halves scale the groups' scales and minimums, which fill 12 bytes. Q5_K
     * then has 32 bytes of fifth bits, bit g for group g. Each 32 bytes of nibbles serve two groups, low ones first.
     */
    private static void grouped(MemorySegment source, long at, boolean hasFifthBits, float[] into, int first) {
        long nibbles = at + (hasFifthBits ? 48 : 16);
        for (int group = 0; group < 8; group++) {
            float scale = half(source, at) * sixBits(source, at + 4, group, 0);
            float minimum = half(source, at + 2) * sixBits(source, at + 4, group, 1);
            for (int i = 0; i < 32; i++) {
                int low = bits(source, nibbles + group / 2 * 32L + i, group % 2 * 4, 4);
                int fifth = hasFifthBits ? bits(source, at + 16 + i, group, 1) : 0;
                into[first + 32 * group + i] = scale * (low | fifth << 4) - minimum;
            }
        }
    }

    /**
     * A group's scale (field 0) or minimum (field 1). Four bytes per field hold groups 0 to 3, and in their top two bits
     * the top of groups 4 to 7, whose low nibbles share the last four bytes.
     */
    private static int sixBits(MemorySegment source, long packed, int group, int field) {
        long own = packed + 4L * field + group % 4;
        return group < 4
                ? bits(source, own, 0, 6)
                : bits(source, packed + 4 + group, 4 * field, 4) | bits(source, own, 6, 2) << 4;
    }

    /**
     * 128 bytes of low nibbles, 64 of high pairs, a signed byte scale per 16 elements, and a half that scales those.
     * Each run of 128 elements takes 64 bytes of nibbles, low ones first, and 32 bytes of pairs, lowest first.
     */
    private static void q6k(MemorySegment source, long at, float[] into, int first) {
        float blockScale = half(source, at + 208);
        for (int i = 0; i < 256; i++) {
            long run = i / 128;
            int inRun = i % 128;
            int low = bits(source, at + 64 * run + inRun % 64, inRun / 64 * 4, 4);
            int high = bits(source, at + 128 + 32 * run + inRun % 32, inRun / 32 * 2, 2);
            float scale = blockScale * source.get(ValueLayout.JAVA_BYTE, at + 192 + i / 16);
            into[first + i] = scale * ((low | high << 4) - 32);
        }
    }

    /** 32 bytes of top bits, bit g for each 32 elements; 64 of pairs; six-bit scales per 16, split 4 + 2; a half. */
    private static void q3k(MemorySegment source, long at, float[] into, int first) {
        for (int group = 0; group < 16; group++) {
            int low = bits(source, at + 96 + group % 8, group / 8 * 4, 4);
            int high = bits(source, at + 104 + group % 4, group / 4 * 2, 2);
            float scale = half(source, at + 108) * ((low | high << 4) - 32);
            for (int i = 16 * group; i < 16 * (group + 1); i++) {
                into[first + i] = scale * ((pair(source, at + 32, i) | bits(source, at + i % 32, i / 32, 1) << 2) - 4);
            }
        }
    }

    /** A byte per 16 elements with a four-bit scale and minimum, 64 bytes of pairs, and a half that scales each kind. */
    private static void q2k(MemorySegment source, long at, float[] into, int first) {
        for (int group = 0; group < 16; group++) {
            float scale = half(source, at + 80) * bits(source, at + group, 0, 4);
            float minimum = half(source, at + 82) * bits(source, at + group, 4, 4);
            for (int i = 16 * group; i < 16 * (group + 1); i++) {
                into[first + i] = scale * pair(source, at + 16, i) - minimum;
            }
        }
    }

    /** Each 32 bytes hold 128 elements, the first 32 in their lowest two bits. */
    private static int pair(MemorySegment source, long pairs, int element) {
        return bits(source, pairs + element / 128 * 32L + element % 32, element / 32 % 4 * 2, 2);
    }

    private static void coded(ElementType type, MemorySegment source, long at, float[] into, int first) {
        List<Integer> levels = CodedBlocks.levels(type);
        for (int start = 0; start < type.blockElements(); start += 8) {
            float scale = CodedBlocks.scale(type, source, at, start) * CodedBlocks.multiplier(type, source, at, start);
            long codes = CodedBlocks.codes(type, source, at, start / 8);
            for (int i = 0; i < 8; i++) {
                into[first + start + i] = scale * levels.get((byte) (codes >>> (8 * i)));
            }
        }
    }
}
