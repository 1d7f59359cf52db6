package dev.lungo.cpu.vector;

import dev.lungo.cpu.attention.SegmentedAttention;
import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.DeltaKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.panel.PanelMatrix;
import dev.lungo.cpu.reference.ReferenceKernels;
import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.SegmentAllocator;

/** Kernels on the Vector API, for CPUs and systems without generated code. Cheap ops are the reference's. */
public final class VectorKernels implements Kernels {
    private final Kernels reference = new ReferenceKernels();
    private final VectorPanels panels = new VectorPanels();

    public VectorKernels() {
        Jit.warnOnceIfUnoptimised();
    }

    @Override
    public RowKernel rowWise(Op.RowWise op, int width) {
        return switch (op) {
            case Op.Activate(Activation f) -> new VectorActivation(f, false, width);
            case Op.Gate(Activation f) -> new VectorActivation(f, true, width);
            default -> reference.rowWise(op, width);
        };
    }

    @Override
    public RowKernel encoder(RowFormat format, int width) {
        return reference.encoder(format, width);
    }

    @Override
    public Matrix matrix(Weight weight, SegmentAllocator memory) {
        return new PanelMatrix(weight, inputFormat(weight.type()), panels, memory);
    }

    @Override
    public RowKernel addScaled(int width) {
        return reference.addScaled(width);
    }

    @Override
    public DeltaKernels delta(DeltaShape shape) {
        return reference.delta(shape);
    }

    @Override
    public KvWriter kvWriter(KvLayout layout) {
        return reference.kvWriter(layout);
    }

    @Override
    public Attention attention(KvLayout layout, Op.Attend op, int lanes) {
        return new SegmentedAttention(new VectorAttention(layout, op.scale()), layout, op, lanes);
    }
}
