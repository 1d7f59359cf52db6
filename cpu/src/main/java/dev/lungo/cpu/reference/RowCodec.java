package dev.lungo.cpu.reference;

import static dev.lungo.graph.ir.RowFormat.BLOCK;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.RowFormat;

/** The definition of each {@link RowFormat}. Every encoder must give exactly these bytes. */
public final class RowCodec {
    /** A block of smaller numbers becomes zeros, where dividing by its largest would overflow. */
    public static final float SMALLEST_PEAK = 1e-30f;

    private RowCodec() {}

    static void encode(RowFormat format, int width, long input, long output) {
        for (int start = 0; start < width; start += BLOCK) {
            long from = input + 4L * start;
            long block = output + (long) (start / BLOCK) * format.blockBytes();
            int count = Math.min(BLOCK, width - start);
            if (format == RowFormat.Q8) {
                quantize(from, count, block);
                continue;
            }
            for (int i = 0; i < BLOCK; i++) {
                float x = i < count ? Raw.getFloat(from, i) : 0;
                if (format == RowFormat.BF16) {
                    Raw.putShort(block + 2L * i, toBfloat16(x));
                } else {
                    Raw.putFloat(block, i, x);
                }
            }
        }
    }

    /** What element {@code index} of an encoded row is worth. */
    public static double decode(RowFormat format, long row, int index) {
        return switch (format) {
            case F32, PADDED_F32 -> Raw.getFloat(row, index);
            case BF16 -> Float.intBitsToFloat(Raw.getShort(row + 2L * index) << 16);
            case Q8 -> {
                long block = row + (long) (index / BLOCK) * format.blockBytes();
                yield (double) Raw.getByte(block + index % BLOCK) * Raw.getFloat(block + RowFormat.Q8_SCALE);
            }
        };
    }

    private static void quantize(long input, int count, long block) {
        float peak = 0;
        for (int i = 0; i < count; i++) {
            peak = Math.max(peak, Math.abs(Raw.getFloat(input, i)));
        }
        float scale = peak / 127;
        float inverse = 127 / Math.max(peak, SMALLEST_PEAK);
        int sum = 0;
        for (int i = 0; i < BLOCK; i++) {
            int code = i < count ? (int) Math.rint(Raw.getFloat(input, i) * inverse) : 0;
            Raw.putByte(block + i, (byte) code);
            sum += code;
            if (i == BLOCK / 2 - 1) {
                Raw.putInt(block + RowFormat.Q8_FIRST_HALF_OFFSET, -128 * sum);
            }
        }
        Raw.putFloat(block + RowFormat.Q8_SCALE, scale);
        Raw.putFloat(block + RowFormat.Q8_SCALED_SUM, scale * sum);
        Raw.putInt(block + RowFormat.Q8_OFFSET, -128 * sum);
    }

    /** As x86's conversion does it: subnormals become zero, and a NaN stays one. */
    private static short toBfloat16(float x) {
        int bits = Float.floatToRawIntBits(x);
        if (Float.isNaN(x)) {
            return (short) (bits >>> 16 | 0x40);
        }
        if (Math.abs(x) < Float.MIN_NORMAL) {
            return (short) (bits >>> 16 & 0x8000);
        }
        return (short) ((bits + 0x7fff + (bits >>> 16 & 1)) >>> 16);
    }
}
