package dev.lungo.graph.weights;

import static dev.lungo.graph.weights.BlockBytes.LONG;
import static dev.lungo.graph.weights.BlockBytes.bits;
import static dev.lungo.graph.weights.BlockBytes.bitsToBytes;
import static dev.lungo.graph.weights.BlockBytes.half;
import static dev.lungo.graph.weights.BlockBytes.nibbles;
import static dev.lungo.graph.weights.BlockBytes.ofEachByte;
import static dev.lungo.graph.weights.BlockBytes.unsignedByte;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/**
 * Takes apart a block of any quantised type. An element is worth exactly {@code scale * multiplier * level}, plus {@code
 * minimum * minimumMultiplier} in some types, so a back end may store those parts in any other way without loss. All
 * but the levels are the same for at least 16 elements. The types with uneven levels are in {@link CodedBlocks}.
 */
public final class BlockParts {
    private BlockParts() {}

    /** By code. */
    public static int[] levels(ElementType type) {
        return switch (type) {
            case Q8_0 -> IntStream.range(0, 256).map(code -> (byte) code).toArray();
            case Q6_K -> IntStream.range(-32, 32).toArray();
            case Q5_0 -> IntStream.range(-16, 16).toArray();
            case Q5_1, Q5_K -> IntStream.range(0, 32).toArray();
            case Q4_0 -> IntStream.range(-8, 8).toArray();
            case Q4_1, Q4_K -> IntStream.range(0, 16).toArray();
            case Q3_K -> IntStream.range(-4, 4).toArray();
            case Q2_K -> IntStream.range(0, 4).toArray();
            default ->
                CodedBlocks.levels(type).stream().mapToInt(level -> level).toArray();
        };
    }

    /** The codes of the elements {@code 8 * run} to {@code 8 * run + 7}, one per byte and lowest first. */
    public static long codes(ElementType type, MemorySegment source, long block, int run) {
        return switch (type) {
            case Q8_0 -> source.get(LONG, block + 2 + 8L * run);
            case Q4_0 -> nibbles(source, block + 2, run);
            case Q4_1 -> nibbles(source, block + 4, run);
            case Q5_0 -> nibbles(source, block + 6, run) | bitsToBytes(unsignedByte(source, block + 2 + run)) << 4;
            case Q5_1 -> nibbles(source, block + 8, run) | bitsToBytes(unsignedByte(source, block + 4 + run)) << 4;
            case Q4_K -> layered(source, block + 16, run, 4);
            case Q5_K -> layered(source, block + 48, run, 4) | layered(source, block + 16, run, 1) << 4;
            // Each 64 bytes of nibbles hold 128 elements, low ones first.
            case Q6_K ->
                ofEachByte(source, block + 64L * (run / 16) + 8L * (run % 8), 4 * (run / 8 % 2), 4)
                        | layered(source, block + 128, run, 2) << 4;
            case Q3_K -> layered(source, block + 32, run, 2) | layered(source, block, run, 1) << 2;
            case Q2_K -> layered(source, block + 16, run, 2);
            default -> CodedBlocks.codes(type, source, block, run);
        };
    }

    public static float scale(ElementType type, MemorySegment source, long block, int element) {
        return switch (type) {
            case Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q4_K, Q5_K -> half(source, block);
            case Q6_K, Q3_K -> half(source, block + type.blockBytes() - 2);
            case Q2_K -> half(source, block + 80);
            default -> CodedBlocks.scale(type, source, block, element);
        };
    }

    /** Fits a signed byte. */
    public static int multiplier(ElementType type, MemorySegment source, long block, int element) {
        int sixteenth = element / 16;
        return switch (type) {
            case Q8_0, Q4_0, Q4_1, Q5_0, Q5_1 -> 1;
            case Q4_K, Q5_K -> sixBits(source, block + 4, element / 32, 0);
            case Q6_K -> source.get(JAVA_BYTE, block + 192 + sixteenth);
            case Q3_K ->
                (bits(source, block + 96 + sixteenth % 8, sixteenth / 8 * 4, 4)
                                | bits(source, block + 104 + sixteenth % 4, sixteenth / 4 * 2, 2) << 4)
                        - 32;
            case Q2_K -> bits(source, block + sixteenth, 0, 4);
            default -> CodedBlocks.multiplier(type, source, block, element);
        };
    }

    public static boolean hasMinimum(ElementType type) {
        return switch (type) {
            case Q4_1, Q5_1, Q4_K, Q5_K, Q2_K -> true;
            default -> false;
        };
    }

    public static float minimum(ElementType type, MemorySegment source, long block) {
        return switch (type) {
            case Q4_1, Q5_1 -> half(source, block + 2);
            case Q4_K, Q5_K -> -half(source, block + 2);
            case Q2_K -> -half(source, block + 82);
            default -> 0;
        };
    }

    public static int minimumMultiplier(ElementType type, MemorySegment source, long block, int element) {
        return switch (type) {
            case Q4_K, Q5_K -> sixBits(source, block + 4, element / 32, 1);
            case Q2_K -> bits(source, block + element / 16, 4, 4);
            default -> 1;
        };
    }

    /** Each 32 bytes hold 32 elements in their lowest {@code width} bits, the next 32 in the next bits, and so on. */
    private static long layered(MemorySegment source, long start, int run, int width) {
        int lowest = run / 4 * width;
        return ofEachByte(source, start + 32L * (lowest / 8) + 8L * (run % 4), lowest % 8, width);
    }

    /**
     * A group's multiplier of the scale (field 0) or minimum (field 1). Four bytes per field hold groups 0 to 3, and in
     * their top two bits the top of groups 4 to 7, whose low nibbles share the last four bytes.
     */
    private static int sixBits(MemorySegment source, long packed, int group, int field) {
        long own = packed + 4L * field + group % 4;
        return group < 4
                ? bits(source, own, 0, 6)
                : bits(source, packed + 4 + group, 4 * field, 4) | bits(source, own, 6, 2) << 4;
    }
}
