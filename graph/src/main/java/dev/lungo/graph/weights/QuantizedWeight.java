package dev.lungo.graph.weights;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;

/** A float matrix seen as Q8_0 or Q4_0. Rows are converted as they are read, to the bits that llama.cpp would store. */
public final class QuantizedWeight implements Weight {
    private static final int BLOCK = 32;

    /** Enough rows that a transposed source uses whole cache lines, and few enough to stay in the cache. */
    private static final int BATCH_ROWS = 16;

    /** Adding this and truncating rounds ties away from zero; a full half would also carry this very number to 1. */
    private static final float ALMOST_HALF = Math.nextDown(0.5f);

    private final Weight source;
    private final ElementType type;

    public QuantizedWeight(Weight source, ElementType type) {
        if (type != ElementType.Q8_0 && type != ElementType.Q4_0) {
            throw new IllegalArgumentException("Weights can be quantised to Q8_0 or Q4_0, not to " + type + ".");
        }
        if (!accepts(source)) {
            throw new IllegalArgumentException(
                    "%s is %s with %,d columns, but only floats in rows of whole blocks of %d"
                                    .formatted(source.name(), source.type(), source.columns(), BLOCK)
                            + " can be quantised.");
        }
        this.source = source;
        this.type = type;
    }

    /** Whether the weight holds floats, in rows of whole blocks. */
    public static boolean accepts(Weight weight) {
        return !weight.type().isQuantized() && weight.columns() % BLOCK == 0;
    }

    @Override
    public String name() {
        return source.name();
    }

    @Override
    public ElementType type() {
        return type;
    }

    @Override
    public int rows() {
        return source.rows();
    }

    @Override
    public int columns() {
        return source.columns();
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        Objects.checkFromIndexSize(firstRow, rowCount, rows());
        float[] floats = new float[columns()];
        byte[] blocks = new byte[Math.toIntExact(rowBytes())];
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment batch = arena.allocate(source.rowBytes() * Math.min(rowCount, BATCH_ROWS), 64);
            for (int row = 0; row < rowCount; row++) {
                if (row % BATCH_ROWS == 0) {
                    source.read(firstRow + row, Math.min(rowCount - row, BATCH_ROWS), batch);
                }
                BlockDecoder.decode(source.type(), batch, row % BATCH_ROWS * source.rowBytes(), floats, floats.length);
                quantize(floats, blocks);
                MemorySegment.copy(blocks, 0, into, ValueLayout.JAVA_BYTE, (long) row * blocks.length, blocks.length);
            }
        }
    }

    @Override
    public void release(int firstRow, int rowCount) {
        source.release(firstRow, rowCount);
    }

    private void quantize(float[] floats, byte[] blocks) {
        for (int first = 0, at = 0; first < floats.length; first += BLOCK, at += type.blockBytes()) {
            float scale =
                    type == ElementType.Q8_0 ? q8(floats, first, blocks, at + 2) : q4(floats, first, blocks, at + 2);
            short half = Float.floatToFloat16(scale);
            blocks[at] = (byte) half;
            blocks[at + 1] = (byte) (half >> 8);
        }
    }

    /** Writes a block's levels and returns its scale. The largest magnitude becomes 127. */
    private static float q8(float[] floats, int first, byte[] levels, int at) {
        float scale = largestMagnitude(floats, first) / 127;
        float inverse = scale == 0 ? 0 : 1 / scale;
        for (int i = 0; i < BLOCK; i++) {
            float scaled = floats[first + i] * inverse;
            levels[at + i] = (byte) (int) (scaled + Math.copySign(ALMOST_HALF, scaled));
        }
        return scale;
    }

    /** The first element of the largest magnitude becomes -8, whatever its sign, since +8 has no nibble. */
    private static float q4(float[] floats, int first, byte[] levels, int at) {
        float largest = largestMagnitude(floats, first);
        int extreme = first;
        while (Math.abs(floats[extreme]) < largest) {
            extreme++;
        }
        float scale = (floats[extreme] < 0 ? -largest : largest) / -8;
        float inverse = scale == 0 ? 0 : 1 / scale;
        for (int i = 0; i < BLOCK / 2; i++) {
            int low = Math.min(15, (int) (floats[first + i] * inverse + 8.5f));
            int high = Math.min(15, (int) (floats[first + BLOCK / 2 + i] * inverse + 8.5f));
            levels[at + i] = (byte) (low | high << 4);
        }
        return scale;
    }

    /** Magnitudes order as their bits do, and comparing integers needs no care for NaN. */
    private static float largestMagnitude(float[] floats, int first) {
        int largest = 0;
        for (int i = 0; i < BLOCK; i++) {
            largest = Math.max(largest, Float.floatToRawIntBits(floats[first + i]) & Integer.MAX_VALUE);
        }
        return Float.intBitsToFloat(largest);
    }
}
