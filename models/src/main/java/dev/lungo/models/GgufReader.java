package dev.lungo.models;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;

/**
 * A cursor over a GGUF header. It reads through a window on the heap, because until the JIT has run, each access to a
 * mapped segment takes dozens of calls, and a vocabulary has hundreds of thousands of strings.
 */
final class GgufReader {
    /** The largest published vocabularies, with their merges, take about 16 MB. */
    static final int MAX_HEADER_BYTES = 64 << 20;

    static final int STRING = 8;
    static final int ARRAY = 9;

    private static final int WINDOW_BYTES = 1 << 16;
    private static final int MAX_NESTING = 8;

    private final MappedFile file;
    private final long limit;
    private final byte[] window = new byte[WINDOW_BYTES];
    private long windowStart;
    private long windowEnd;
    private long position;

    GgufReader(MappedFile file, long position) {
        this.file = file;
        this.limit = Math.min(file.size(), MAX_HEADER_BYTES);
        this.position = position;
    }

    long position() {
        return position;
    }

    /** A little-endian integer of 1 to 8 bytes. One of 8 with its top bit set comes out negative. */
    long unsigned(int bytes) {
        int at = take(bytes);
        long value = 0;
        for (int i = bytes - 1; i >= 0; i--) {
            value = value << 8 | (window[at + i] & 0xff);
        }
        return value;
    }

    String string() {
        long length = unsigned(8);
        if (length >= 0 && length <= WINDOW_BYTES) {
            return new String(window, take((int) length), (int) length, StandardCharsets.UTF_8);
        }
        skip(length);
        byte[] bytes = file.bytes().asSlice(position - length, length).toArray(ValueLayout.JAVA_BYTE);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    /** A {@code Long}, {@code Double}, {@code Boolean}, {@code String} or {@link GgufArray}. */
    Object value(long type) {
        if (type == STRING) {
            return string();
        }
        if (type == ARRAY) {
            return array(1);
        }
        long bits = unsigned(scalarBytes(type));
        return switch ((int) type) {
            case 1 -> (long) (byte) bits;
            case 3 -> (long) (short) bits;
            case 5 -> (long) (int) bits;
            case 6 -> (double) Float.intBitsToFloat((int) bits);
            case 7 -> bits != 0;
            case 12 -> Double.longBitsToDouble(bits);
            default -> bits;
        };
    }

    /** Steps over an array, whose items are decoded only if they are wanted. */
    private GgufArray array(int depth) {
        long type = unsigned(4);
        long count = unsigned(8);
        require(count);
        GgufArray array = new GgufArray(file, (int) type, (int) count, position);
        if (type == STRING) {
            for (int i = 0; i < count; i++) {
                skip(unsigned(8));
            }
        } else if (type != ARRAY) {
            skip(count * scalarBytes(type));
        } else if (depth == MAX_NESTING) {
            throw file.damaged("its header nests arrays more than " + MAX_NESTING + " deep");
        } else {
            for (int i = 0; i < count; i++) {
                array(depth + 1);
            }
        }
        return array;
    }

    private int scalarBytes(long type) {
        return switch ((int) type) {
            case 0, 1, 7 -> 1;
            case 2, 3 -> 2;
            case 4, 5, 6 -> 4;
            case 10, 11, 12 -> 8;
            default -> throw file.damaged("its header has a value of the unknown type " + type);
        };
    }

    /** Advances, and returns where the bytes that were passed lie in the window. */
    private int take(int bytes) {
        if (position + bytes > windowEnd) {
            require(bytes);
            windowStart = position;
            windowEnd = Math.min(limit, position + WINDOW_BYTES);
            MemorySegment.copy(
                    file.bytes(), ValueLayout.JAVA_BYTE, windowStart, window, 0, (int) (windowEnd - windowStart));
        }
        position += bytes;
        return (int) (position - bytes - windowStart);
    }

    private void skip(long bytes) {
        require(bytes);
        position += bytes;
    }

    private void require(long bytes) {
        if (bytes < 0 || bytes > MAX_HEADER_BYTES - position) {
            throw file.damaged("its header claims more than the " + (MAX_HEADER_BYTES >> 20) + " MB allowed");
        }
        if (bytes > limit - position) {
            throw file.cutShort("its header goes on to at least byte %,d".formatted(position + bytes));
        }
    }
}
