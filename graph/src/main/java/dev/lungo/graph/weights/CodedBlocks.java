package dev.lungo.graph.weights;

import static dev.lungo.graph.weights.BlockBytes.bitsToBytes;
import static dev.lungo.graph.weights.BlockBytes.field;
import static dev.lungo.graph.weights.BlockBytes.half;
import static dev.lungo.graph.weights.BlockBytes.nibbles;
import static dev.lungo.graph.weights.BlockBytes.ofEachByte;
import static dev.lungo.graph.weights.BlockBytes.unsignedByte;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** The {@link BlockParts} of the types whose elements come from a short list of levels. None has a minimum. */
public final class CodedBlocks {
    private static final List<Integer> SIGNS = List.of(-1, 1);
    private static final List<Integer> TWO_BITS = List.of(-1, 0, 1, 2);
    /** The four-bit floats E2M1, doubled. */
    private static final List<Integer> FP4 = List.of(0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12);

    private static final List<Integer> IQ4 =
            List.of(-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113);

    private static final int[] POWERS_OF_THREE = {1, 3, 9, 27, 81};

    private CodedBlocks() {}

    /** By code: 2, 4, 8 or 16 of them. */
    public static List<Integer> levels(ElementType type) {
        return switch (type) {
            case Q1_0 -> SIGNS;
            case Q2_0, TQ1_0, TQ2_0 -> TWO_BITS;
            case MXFP4, NVFP4 -> FP4;
            case IQ4_NL, IQ4_XS -> IQ4;
            default -> GridBlocks.levels(type);
        };
    }

    /** The codes of the elements {@code 8 * run} to {@code 8 * run + 7}, one per byte and lowest first. */
    public static long codes(ElementType type, MemorySegment source, long block, int run) {
        return switch (type) {
            case Q1_0 -> bitsToBytes(unsignedByte(source, block + 2 + run));
            case Q2_0, TQ1_0 -> oneByOne(type, source, block, run);
            case TQ2_0 -> ofEachByte(source, block + 32L * (run / 16) + 8L * (run % 4), 2 * (run / 4 % 4), 2);
            case MXFP4 -> nibbles(source, block + 1, run);
            case NVFP4 -> ofEachByte(source, block + 4 + 8L * (run / 2), 4 * (run % 2), 4);
            case IQ4_NL -> nibbles(source, block + 2, run);
            case IQ4_XS -> nibbles(source, block + 8, run);
            default -> GridBlocks.codes(type, source, block, run);
        };
    }

    public static float scale(ElementType type, MemorySegment source, long block, int element) {
        return switch (type) {
            case Q1_0, Q2_0, IQ4_NL, IQ4_XS -> half(source, block);
            case TQ1_0, TQ2_0 -> half(source, block + type.blockBytes() - 2);
            case MXFP4 -> halvedE8m0(unsignedByte(source, block));
            case NVFP4 -> halvedE4m3(unsignedByte(source, block + element / 16));
            default -> GridBlocks.scale(type, source, block);
        };
    }

    public static int multiplier(ElementType type, MemorySegment source, long block, int element) {
        return switch (type) {
            case Q1_0, Q2_0, TQ1_0, TQ2_0, MXFP4, NVFP4, IQ4_NL -> 1;
            case IQ4_XS ->
                (field(source, block + 4, element / 32, 4) | field(source, block + 2, element / 32, 2) << 4) - 32;
            default -> 2 * GridBlocks.subScale(type, source, block, element) + 1;
        };
    }

    /** MXFP4's scale, halved because its levels are doubled. As in llama.cpp, 255 is a number like the others. */
    public static float halvedE8m0(int exponent) {
        return Math.scalb(1f, exponent - 128);
    }

    /** NVFP4's scale, likewise. As in llama.cpp, its sign is ignored, and the NaN 0x7f counts as zero. */
    private static float halvedE4m3(int bits) {
        int exponent = bits >> 3 & 15;
        int significand = (bits & 7) + (exponent == 0 ? 0 : 8);
        return bits == 0x7f ? 0 : Math.scalb((float) significand, Math.max(exponent, 1) - 11);
    }

    private static long oneByOne(ElementType type, MemorySegment source, long block, int run) {
        long codes = 0;
        for (int i = 0; i < 8; i++) {
            int element = 8 * run + i;
            long code = type == ElementType.Q2_0 ? field(source, block + 2, element, 2) : trit(source, block, element);
            codes |= code << (8 * i);
        }
        return codes;
    }

    /** A byte of TQ1_0 is a fraction in base three. Stretches of 32, 16 and 4 bytes hold 160, 80 and 16 elements. */
    private static int trit(MemorySegment source, long block, int element) {
        if (element < 160) {
            return digit(source, block + element % 32, element / 32);
        }
        return element < 240
                ? digit(source, block + 32 + element % 16, (element - 160) / 16)
                : digit(source, block + 48 + element % 4, (element - 240) / 4);
    }

    private static int digit(MemorySegment source, long at, int place) {
        return ((unsignedByte(source, at) * POWERS_OF_THREE[place] & 0xff) * 3) >> 8;
    }
}
