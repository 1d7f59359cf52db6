package dev.lungo.cpu.generated;

import dev.lungo.cpu.attention.SegmentedAttention;
import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.DeltaKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.panel.PanelMatrix;
import dev.lungo.cpu.x86.CodeLoader;
import dev.lungo.cpu.x86.Kernel;
import dev.lungo.cpu.x86.Target;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.SegmentAllocator;
import java.util.List;

/** Kernels written as x86-64 machine code for the shapes at hand. Layers of one shape share their code. */
public final class GeneratedKernels implements Kernels {
    private final Target target;
    private final CodeCache cache;
    private final GeneratedPanels panels;

    public GeneratedKernels(Target target, CodeLoader loader) {
        this.target = target;
        cache = new CodeCache(target, loader);
        panels = new GeneratedPanels(target, cache);
    }

    @Override
    public RowFormat inputFormat(ElementType weights) {
        return weights == ElementType.BF16 && target.bf16() ? RowFormat.BF16 : Kernels.super.inputFormat(weights);
    }

    @Override
    public RowKernel rowWise(Op.RowWise op, int width) {
        // Weights are operands, so they are no part of the code.
        Object shape = switch (op) {
            case Op.Norm n -> List.of(n.kind(), n.scale().columns(), n.bias() != null, n.epsilon());
            case Op.Scale _ -> "scale";
            default -> op;
        };
        return row(cache.get(List.of(shape, width), asm -> new RowGenerator(asm).generate(op, width)));
    }

    @Override
    public RowKernel encoder(RowFormat format, int width) {
        return row(cache.get(List.of(format, width), asm -> new EncodeGenerator(asm, format).generate(width)));
    }

    @Override
    public Matrix matrix(Weight weight, SegmentAllocator memory) {
        return new PanelMatrix(weight, inputFormat(weight.type()), panels, memory);
    }

    @Override
    public RowKernel addScaled(int width) {
        return row(cache.get(List.of("add scaled", width), asm -> new RowGenerator(asm).addScaled(width)));
    }

    @Override
    public DeltaKernels delta(DeltaShape shape) {
        Kernel convolution = cache.get(
                List.of("convolve", shape), asm -> new RowGenerator(asm).convolve(shape.taps(), shape.headChannels()));
        Kernel update = cache.get(shape, asm -> new DeltaGenerator(asm, shape).generate());
        return new DeltaKernels(
                row(convolution),
                (matrix, tokens, rows, values, gates, output) ->
                        update.call(matrix, tokens, rows, values, gates, output, 0, 0));
    }

    @Override
    public KvWriter kvWriter(KvLayout layout) {
        Kernel kernel = cache.get(List.of("write", layout), asm -> new KvWriterGenerator(asm, layout).generate());
        return (key, value, keyTo, valueTo) -> kernel.call(key, value, keyTo, valueTo, 0, 0, 0, 0);
    }

    @Override
    public Attention attention(KvLayout layout, Op.Attend op, int lanes) {
        return new SegmentedAttention(new GeneratedAttention(cache, layout, op.scale()), layout, op, lanes);
    }

    @Override
    public void close() {
        cache.close();
    }

    private static RowKernel row(Kernel kernel) {
        return (output, first, second) -> kernel.call(output, first, second, 0, 0, 0, 0, 0);
    }
}
