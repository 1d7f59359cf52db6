package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import org.jspecify.annotations.Nullable;

/** A row-wise op. When a product wants its output encoded, each row passes through a scratch row that stays in cache. */
final class RowWiseAction extends RowLoop {
    private final RowKernel kernel;
    private final @Nullable RowKernel encoder;
    private final long firstStrideBytes;
    /** Zero when there is no second input, and {@link #parameters} stands in. */
    private final long secondStrideBytes;

    private final long outputStrideBytes;
    private final long parameters;
    private final int lanes;

    RowWiseAction(Node node, Op.RowWise op, Kernels kernels, Weights weights, int lanes) {
        super(node.output().width() / 2);
        Tensor output = node.output();
        RowKernel encode = output.format() == RowFormat.F32 ? null : kernels.encoder(output.format(), output.width());
        boolean encodesOnly = op instanceof Op.Encode;
        kernel = encodesOnly ? requireNonNull(encode) : kernels.rowWise(op, output.width());
        encoder = encodesOnly ? null : encode;
        firstStrideBytes = node.input().strideBytes();
        secondStrideBytes = node.inputs().size() > 1 ? node.inputs().get(1).strideBytes() : 0;
        outputStrideBytes = output.strideBytes();
        parameters = op.weights().isEmpty() ? 0 : weights.row(op.weights());
        this.lanes = lanes;
    }

    @Override
    public long workspaceBytes() {
        return encoder == null ? 0 : lanes * firstStrideBytes;
    }

    @Override
    void row(Operands at, long row, int lane) {
        long first = at.input(0) + row * firstStrideBytes;
        long second = secondStrideBytes == 0 ? parameters : at.input(1) + row * secondStrideBytes;
        long output = at.output(0) + row * outputStrideBytes;
        if (encoder == null) {
            kernel.run(output, first, second);
        } else {
            long scratch = at.workspace() + lane * firstStrideBytes;
            kernel.run(scratch, first, second);
            encoder.run(output, scratch, 0);
        }
    }
}
