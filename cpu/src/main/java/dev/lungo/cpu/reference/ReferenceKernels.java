package dev.lungo.cpu.reference;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.SegmentAllocator;

/** Plain scalar code that defines every op. It sums in doubles, and shares no layout or loop with the fast kernels. */
public final class ReferenceKernels implements Kernels {
    @Override
    public RowKernel rowWise(Op.RowWise op, int width) {
        return ReferenceRows.of(op, width);
    }

    @Override
    public RowKernel encoder(RowFormat format, int width) {
        return (output, input, _) -> RowCodec.encode(format, width, input, output);
    }

    @Override
    public Matrix matrix(Weight weight, SegmentAllocator memory) {
        return new ReferenceMatrix(weight, inputFormat(weight.type()), memory);
    }

    @Override
    public KvWriter kvWriter(KvLayout layout) {
        return new KvCodec(layout);
    }

    @Override
    public Attention attention(KvLayout layout, Op.Attend op, int lanes) {
        return new ReferenceAttention(layout, op);
    }
}
