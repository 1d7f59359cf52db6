package dev.lungo.cuda.work;

import dev.lungo.cuda.weights.Packing;
import dev.lungo.graph.ir.RowFormat;

/**
 * Rows of activations on the GPU.
 *
 * @param stride elements from row to row
 */
public record Region(long address, int stride) {
    /** An operand that is not there. */
    public static final Region NONE = new Region(0, 0);

    /** The stride of a tensor of this width: whole chunks, as products read them. */
    public static int strideOf(int width) {
        return Math.ceilDiv(width, Packing.CHUNK) * Packing.CHUNK;
    }

    public static int elementBytes(RowFormat format) {
        return format == RowFormat.BF16 ? 2 : 4;
    }
}
