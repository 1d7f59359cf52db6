package dev.lungo.graph.ir;

/**
 * How one row of activations lies in memory. Ops compute in {@link #F32}; the others are what products read, in blocks
 * of {@value #BLOCK} inputs with zeros after the last.
 */
public enum RowFormat {
    F32(128),
    PADDED_F32(128),
    /** Rounded to nearest even. */
    BF16(64),
    /** 32 signed bytes in -127..127, then the four words at the {@code Q8_} offsets. */
    Q8(48);

    public static final int BLOCK = 32;

    /** Float: what one unit of the block's bytes is worth. */
    public static final int Q8_SCALE = 32;
    /** Float: the scale times the sum of the bytes, which a weight's minimum multiplies. */
    public static final int Q8_SCALED_SUM = 36;
    /** Int: the sum of the first 16 bytes, times -128, which cancels the offset of unsigned weights. */
    public static final int Q8_FIRST_HALF_OFFSET = 40;
    /** Int: the same for all 32 bytes. */
    public static final int Q8_OFFSET = 44;

    private final int blockBytes;

    RowFormat(int blockBytes) {
        this.blockBytes = blockBytes;
    }

    public int blockBytes() {
        return blockBytes;
    }

    /** Bytes from row to row: whole blocks and whole cache lines. Kernels may write anything to a row's padding. */
    public int strideBytes(int width) {
        int lines = Math.ceilDiv(Math.multiplyExact(Math.ceilDiv(width, BLOCK), blockBytes), 64);
        // Rows a multiple of 1 KiB apart would crowd into a few cache sets.
        return Math.multiplyExact(lines % 16 == 0 ? lines + 1 : lines, 64);
    }
}
