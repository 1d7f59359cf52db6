package dev.lungo.cuda.weights;

import dev.lungo.graph.weights.Weight;

/**
 * One or more weights of one type and width on the GPU, stacked. Each is padded with rows of zeros.
 *
 * @param rows with the padding
 */
public record Matrix(Packing packing, int rows, int columns, long address) {
    /** Outputs of each weight then start on a boundary that cuBLASLt accepts. */
    public static final int ROW_MULTIPLE = 64;

    public static int paddedRows(Weight weight) {
        return Math.ceilDiv(weight.rows(), ROW_MULTIPLE) * ROW_MULTIPLE;
    }

    public static long bytes(Weight weight) {
        return paddedRows(weight)
                / Packing.TILE_ROWS
                * Packing.of(weight.type()).tileBytes(weight.columns());
    }

    public int chunks() {
        return Math.ceilDiv(columns, Packing.CHUNK);
    }

    public long bytes() {
        return rows / Packing.TILE_ROWS * packing.tileBytes(columns);
    }
}
