package dev.lungo.cpu.kernel;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.SegmentAllocator;

/** One implementation of every op that computes. The conformance suite holds each to the reference. */
public interface Kernels extends AutoCloseable {
    /** How products over weights of this type want their input. */
    default RowFormat inputFormat(ElementType weights) {
        return weights.isQuantized() ? RowFormat.Q8 : RowFormat.PADDED_F32;
    }

    /** The op from F32 rows to an F32 row. A norm's second operand is its scale, followed by its bias if it has one. */
    RowKernel rowWise(Op.RowWise op, int width);

    /** From one F32 row to {@code format}. */
    RowKernel encoder(RowFormat format, int width);

    /** Adds the first operand, times the one number that is the second, to the output. */
    RowKernel addScaled(int width);

    DeltaKernels delta(DeltaShape shape);

    /** Room for a weight in the layout that these kernels read. {@link Matrix#load} fills it. */
    Matrix matrix(Weight weight, SegmentAllocator memory);

    KvWriter kvWriter(KvLayout layout);

    Attention attention(KvLayout layout, Op.Attend op, int lanes);

    @Override
    default void close() {}
}
