package dev.lungo.graph.weights;

import static dev.lungo.graph.weights.BlockBytes.INT;
import static dev.lungo.graph.weights.BlockBytes.SHORT;
import static dev.lungo.graph.weights.BlockBytes.bitsToBytes;
import static dev.lungo.graph.weights.BlockBytes.field;
import static dev.lungo.graph.weights.BlockBytes.half;
import static dev.lungo.graph.weights.BlockBytes.unsignedByte;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * IQ1, IQ2 and IQ3, for {@link CodedBlocks}. Their blocks pick eight or four elements at a time from a {@link Grid}. A
 * code is the grid's number for an element, under a top bit that negates it or, in IQ1, its shift of one eighth.
 */
final class GridBlocks {
    /** In eighths. Codes 3 and 7 do not occur, here or in IQ2. */
    private static final List<Integer> IQ1 = List.of(-7, 1, 9, 0, -9, -1, 7, 0);

    private static final List<Integer> IQ2 = List.of(8, 25, 43, 0, -8, -25, -43, 0);
    private static final List<Integer> IQ3_XXS =
            List.of(2, 6, 10, 14, 18, 22, 26, 31, -2, -6, -10, -14, -18, -22, -26, -31);
    private static final List<Integer> IQ3_S = List.of(1, 3, 5, 7, 9, 11, 13, 15, -1, -3, -5, -7, -9, -11, -13, -15);

    private GridBlocks() {}

    static List<Integer> levels(ElementType type) {
        return switch (type) {
            case IQ1_S, IQ1_M -> IQ1;
            case IQ2_XXS, IQ2_XS, IQ2_S -> IQ2;
            case IQ3_XXS -> IQ3_XXS;
            case IQ3_S -> IQ3_S;
            default -> throw notCoded(type);
        };
    }

    static long codes(ElementType type, MemorySegment source, long block, int run) {
        return switch (type) {
            case IQ1_S -> iq1s(source, block, run);
            case IQ1_M -> iq1m(source, block, run);
            case IQ2_XXS -> iq2xxs(source, block, run);
            case IQ2_XS -> iq2xs(source, block, run);
            case IQ2_S -> iq2s(source, block, run);
            case IQ3_XXS -> iq3xxs(source, block, run);
            case IQ3_S -> iq3s(source, block, run);
            default -> throw notCoded(type);
        };
    }

    /** The block's half, over a power of two that lets levels and multipliers be whole numbers. */
    static float scale(ElementType type, MemorySegment source, long block) {
        return switch (type) {
            case IQ1_M -> scatteredHalf(source, block + 48) / 8;
            case IQ1_S, IQ2_XXS, IQ2_XS, IQ2_S -> half(source, block) / 8;
            case IQ3_XXS -> half(source, block) / 2;
            case IQ3_S -> half(source, block);
            default -> throw notCoded(type);
        };
    }

    /** Three or four bits. */
    static int subScale(ElementType type, MemorySegment source, long block, int element) {
        return switch (type) {
            case IQ1_S -> source.get(SHORT, block + 34 + 2L * (element / 32)) >> 12 & 7;
            case IQ1_M -> source.get(SHORT, block + 48 + 2L * (element / 64)) >> (3 * (element / 16 % 4)) & 7;
            case IQ2_XXS -> source.get(INT, block + 6 + 8L * (element / 32)) >>> 28;
            case IQ2_XS -> field(source, block + 66, element / 16, 4);
            case IQ2_S -> field(source, block + 74, element / 16, 4);
            case IQ3_XXS -> source.get(INT, block + 66 + 4L * (element / 32)) >>> 28;
            case IQ3_S -> field(source, block + 106, element / 32, 4);
            default -> throw notCoded(type);
        };
    }

    /** A half; 32 low bytes of indices; per four runs, 16 bits: the indices' tops, a sub-scale, the shift's sign. */
    private static long iq1s(MemorySegment source, long block, int run) {
        int shared = source.get(SHORT, block + 34 + 2L * (run / 4));
        int index = unsignedByte(source, block + 2 + run) | (shared >> (3 * (run % 4)) & 7) << 8;
        return Grid.IQ1.eight(index) | bitsToBytes(shared < 0 ? 0xff : 0) << 2;
    }

    /** 32 low bytes of indices; a nibble per run with the index's top and the shift's sign; four shorts of scales. */
    private static long iq1m(MemorySegment source, long block, int run) {
        int nibble = field(source, block + 32, run, 4);
        int index = unsignedByte(source, block + run) | (nibble & 7) << 8;
        return Grid.IQ1.eight(index) | bitsToBytes(nibble >= 8 ? 0xff : 0) << 2;
    }

    /** A half; per four runs, their indices and then a word of seven signs each, under a sub-scale. */
    private static long iq2xxs(MemorySegment source, long block, int run) {
        long group = block + 2 + 8L * (run / 4);
        int signs = withParity(source.get(INT, group + 4) >> (7 * (run % 4)));
        return Grid.IQ2_XXS.eight(unsignedByte(source, group + run % 4)) | bitsToBytes(signs) << 2;
    }

    /** A half; per run, nine bits of index under seven signs; 16 sub-scales. */
    private static long iq2xs(MemorySegment source, long block, int run) {
        int bits = source.get(SHORT, block + 2 + 2L * run);
        return Grid.IQ2_XS.eight(bits & 511) | bitsToBytes(withParity(bits >> 9)) << 2;
    }

    /** A half; 32 low bytes of indices; 32 bytes of signs; the indices' top pairs; 16 sub-scales. */
    private static long iq2s(MemorySegment source, long block, int run) {
        int index = unsignedByte(source, block + 2 + run) | field(source, block + 66, run, 2) << 8;
        return Grid.IQ2_S.eight(index) | bitsToBytes(unsignedByte(source, block + 34 + run)) << 2;
    }

    /** A half; 64 indices; per four runs, a word of seven signs each, under a sub-scale. */
    private static long iq3xxs(MemorySegment source, long block, int run) {
        long indices = block + 2 + 2L * run;
        int signs = withParity(source.get(INT, block + 66 + 4L * (run / 4)) >> (7 * (run % 4)));
        return Grid.IQ3_XXS.twoFours(unsignedByte(source, indices), unsignedByte(source, indices + 1))
                | bitsToBytes(signs) << 3;
    }

    /** A half; 64 low bytes of indices; their top bits; 32 bytes of signs; 8 sub-scales. */
    private static long iq3s(MemorySegment source, long block, int run) {
        int tops = field(source, block + 66, run, 2);
        int first = unsignedByte(source, block + 2 + 2L * run) | (tops & 1) << 8;
        int second = unsignedByte(source, block + 3 + 2L * run) | (tops >> 1) << 8;
        return Grid.IQ3_S.twoFours(first, second) | bitsToBytes(unsignedByte(source, block + 74 + run)) << 3;
    }

    /** The low seven bits, and an eighth that makes the number of ones even. */
    private static int withParity(int bits) {
        int seven = bits & 0x7f;
        return seven | (Integer.bitCount(seven) & 1) << 7;
    }

    /** A half whose nibbles, lowest first, top four shorts. */
    private static float scatteredHalf(MemorySegment source, long shorts) {
        int bits = 0;
        for (int i = 0; i < 4; i++) {
            bits |= field(source, shorts, 4 * i + 3, 4) << (4 * i);
        }
        return Float.float16ToFloat((short) bits);
    }

    private static IllegalArgumentException notCoded(ElementType type) {
        return new IllegalArgumentException(type + " has no list of levels.");
    }
}
