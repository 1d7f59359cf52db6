package dev.lungo.cpu.reference;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.backend.KvType;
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
        return (key, value, keyDestination, valueDestination) -> {
            for (int i = 0; i < layout.headSize(); i++) {
                put(layout.type(), keyDestination + (long) i * layout.keyElementStrideBytes(), Raw.getFloat(key, i));
            }
            for (int i = 0; i < layout.paddedHeadSize(); i++) {
                float element = i < layout.headSize() ? Raw.getFloat(value, i) : 0;
                put(layout.type(), valueDestination + (long) i * layout.type().bytes(), element);
            }
        };
    }

    @Override
    public Attention attention(KvLayout layout, Op.Attend op, int lanes) {
        return new ReferenceAttention(layout, op);
    }

    private static void put(KvType type, long address, float value) {
        switch (type) {
            case F32 -> Raw.putFloat(address, value);
            case F16 -> Raw.putShort(address, Float.floatToFloat16(value));
        }
    }
}
