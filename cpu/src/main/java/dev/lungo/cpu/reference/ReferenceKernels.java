package dev.lungo.cpu.reference;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.DeltaKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.DeltaShape;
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
    public RowKernel addScaled(int width) {
        return (total, row, factor) -> {
            for (int i = 0; i < width; i++) {
                Raw.putFloat(total, i, (float)
                        (Raw.getFloat(total, i) + (double) Raw.getFloat(row, i) * Raw.getFloat(factor)));
            }
        };
    }

    @Override
    public DeltaKernels delta(DeltaShape shape) {
        ReferenceDelta delta = new ReferenceDelta(shape);
        return new DeltaKernels(delta::convolve, delta);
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
