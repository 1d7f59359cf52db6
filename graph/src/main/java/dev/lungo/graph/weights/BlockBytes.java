package dev.lungo.graph.weights;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The little-endian, unaligned numbers of which blocks are made. */
final class BlockBytes {
    static final ValueLayout.OfShort SHORT = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);
    static final long EACH_BYTE = 0x0101010101010101L;

    private BlockBytes() {}

    /** Some bits of one byte. */
    static int bits(MemorySegment source, long at, int lowest, int count) {
        return (source.get(ValueLayout.JAVA_BYTE, at) >> lowest) & ((1 << count) - 1);
    }

    static int unsignedByte(MemorySegment source, long at) {
        return bits(source, at, 0, 8);
    }

    /** One of a list of fields of 1, 2 or 4 bits, which fill each byte from its low end. */
    static int field(MemorySegment source, long list, int index, int width) {
        return bits(source, list + index * width / 8, index * width % 8, width);
    }

    static float half(MemorySegment source, long at) {
        return Float.float16ToFloat(source.get(SHORT, at));
    }

    /** Each sixteen bytes hold 16 elements in their low nibbles and the next 16 in their high ones. */
    static long nibbles(MemorySegment source, long start, int run) {
        return ofEachByte(source, start + 16L * (run / 4) + 8L * (run % 2), 4 * (run / 2 % 2), 4);
    }

    static long ofEachByte(MemorySegment source, long at, int lowest, int count) {
        return source.get(LONG, at) >>> lowest & ((1L << count) - 1) * EACH_BYTE;
    }

    /** Moves bit i of a byte to the bottom of byte i. */
    static long bitsToBytes(int eightBits) {
        long low = (eightBits & 15) * 0x204081L;
        long high = (eightBits >>> 4 & 15) * 0x204081L;
        return (low | high << 32) & EACH_BYTE;
    }
}
