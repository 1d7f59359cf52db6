package dev.lungo.graph.ir;

/** The output of one node: a symbolic number of rows, each of a fixed width. Compared by identity. */
public final class Tensor {
    /** Far above any vocabulary, and low enough that kernels can address a few rows with 32 bits. */
    public static final int MAX_WIDTH = 1 << 22;

    private final Rows rows;
    private final int width;
    private final RowFormat format;

    public Tensor(Rows rows, int width, RowFormat format) {
        if (width < 1 || width > MAX_WIDTH) {
            throw new IllegalArgumentException(
                    "A layer of width %,d is outside the supported 1 to %,d.".formatted(width, MAX_WIDTH));
        }
        this.rows = rows;
        this.width = width;
        this.format = format;
    }

    public Rows rows() {
        return rows;
    }

    public int width() {
        return width;
    }

    public RowFormat format() {
        return format;
    }

    public int strideBytes() {
        return format.strideBytes(width);
    }

    @Override
    public String toString() {
        return "%s[%s, %d]".formatted(format, rows, width);
    }
}
