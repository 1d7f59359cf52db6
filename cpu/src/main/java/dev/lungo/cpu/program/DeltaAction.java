package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.DeltaKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.FloatRow;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A delta net. One task takes one sequence's tokens, in order, through one key head and its value heads. */
final class DeltaAction implements Action, WorkerPool.Loop {
    /** Tokens at a time. Their rows share the first-level cache with a strip of a matrix. */
    private static final int BLOCK = 16;
    /** Added to the square of a length, as the models were trained. */
    private static final float EPSILON = 1e-6f;

    private final DeltaShape shape;
    private final DeltaKernels kernels;
    private final RowKernel normalise;
    private final long queryScale;
    private final long keyScale;
    /** For each key head, a row for each tap. */
    private final long taps;

    private final float[] decayRates;
    private final float[] stepBiases;
    private final long[] strideBytes;
    private final long outputStrideBytes;
    private final long rowBytes;
    private final long tailBytes;
    private final long laneBytes;
    private final int lanes;
    private @Nullable Operands operands;

    DeltaAction(Node node, Op.DeltaRule op, Kernels all, Weights weights, int lanes) {
        this.lanes = lanes;
        shape = op.shape();
        kernels = all.delta(shape);
        int size = shape.keySize();
        Weight unitLength = FloatRow.filled(size, (float) (1 / Math.sqrt(size)));
        normalise = all.rowWise(new Op.Norm(Op.Norm.Kind.RMS, unitLength, null, EPSILON / size), size);
        keyScale = weights.row(List.of(unitLength));
        queryScale = weights.row(List.of(FloatRow.filled(size, 1f / size)));
        taps = weights.row(List.of(new FloatRow("taps", shape.channels() * shape.taps(), () -> tapsByHead(op))));
        decayRates = BlockDecoder.decode(op.decayRate());
        stepBiases = BlockDecoder.decode(op.stepBias());
        strideBytes = node.inputs().stream().mapToLong(Tensor::strideBytes).toArray();
        outputStrideBytes = node.output().strideBytes();
        rowBytes = DeltaKernels.rowBytes(shape);
        tailBytes = (shape.taps() - 1) * rowBytes;
        laneBytes = Math.ceilDiv(tailBytes + (2 * BLOCK + 1) * rowBytes + BLOCK * DeltaKernels.GATE_BYTES, 64) * 64;
    }

    private static float[] tapsByHead(Op.DeltaRule op) {
        DeltaShape shape = op.shape();
        float[] stored = BlockDecoder.decode(op.convolution());
        float[] ordered = new float[stored.length];
        for (int i = 0; i < ordered.length; i++) {
            int head = i / shape.headChannels() / shape.taps();
            int own = i % shape.headChannels();
            int value = own - 2 * shape.keySize();
            int channel = value < 0
                    ? own / shape.keySize() * shape.keyWidth() + head * shape.keySize() + own % shape.keySize()
                    : 2 * shape.keyWidth()
                            + shape.valueHead(head, value / shape.valueSize()) * shape.valueSize()
                            + value % shape.valueSize();
            ordered[i] = stored[channel * shape.taps() + i / shape.headChannels() % shape.taps()];
        }
        return ordered;
    }

    @Override
    public long workspaceBytes() {
        return lanes * laneBytes;
    }

    @Override
    public long costNanos() {
        return shape.stateBytes() / 10;
    }

    @Override
    public void run(RunContext context, Operands operands, int rows) {
        this.operands = operands;
        context.parallelFor(operands.step().sequences() * shape.keyHeads(), this);
    }

    @Override
    public void run(int task, int lane) {
        Operands at = requireNonNull(operands);
        int sequence = task / shape.keyHeads();
        int head = task % shape.keyHeads();
        long matrices = at.cache() + at.step().seat(sequence) * shape.stateBytes() + head * shape.headBytes();
        long tail = matrices + (long) shape.group() * shape.matrixBytes();
        if (at.step().firstPosition(sequence) == 0) {
            Raw.clear(matrices, shape.headBytes());
        }
        long inputs = at.workspace() + lane * laneBytes;
        long rows = inputs + tailBytes + BLOCK * rowBytes;
        long gates = rows + (BLOCK + 1) * rowBytes;
        int end = at.step().firstRow(sequence) + at.step().rowCount(sequence);
        for (int first = at.step().firstRow(sequence); first < end; first += BLOCK) {
            int tokens = Math.min(BLOCK, end - first);
            Raw.copy(tail, inputs, tailBytes);
            for (int i = 0; i < tokens; i++) {
                gather(at, first + i, head, inputs + tailBytes + i * rowBytes);
                prepare(head, inputs + i * rowBytes, rows + i * rowBytes, rows + BLOCK * rowBytes);
            }
            Raw.copy(inputs + tokens * rowBytes, tail, tailBytes);
            for (int member = 0; member < shape.group(); member++) {
                int valueHead = shape.valueHead(head, member);
                writeGates(at, first, tokens, valueHead, gates);
                kernels.update()
                        .run(
                                matrices + (long) member * shape.matrixBytes(),
                                tokens,
                                rows,
                                rows + valueOffset(member),
                                gates,
                                at.output(0) + first * outputStrideBytes + 4L * valueHead * shape.valueSize());
            }
        }
    }

    private void gather(Operands at, int row, int head, long into) {
        long keyBytes = 4L * shape.keySize();
        long valueBytes = 4L * shape.valueSize();
        Raw.copy(input(at, 0, row) + head * keyBytes, into, keyBytes);
        Raw.copy(input(at, 1, row) + head * keyBytes, into + keyBytes, keyBytes);
        for (int member = 0; member < shape.group(); member++) {
            Raw.copy(
                    input(at, 2, row) + shape.valueHead(head, member) * valueBytes,
                    into + valueOffset(member),
                    valueBytes);
        }
    }

    private void prepare(int head, long oldestInput, long row, long spare) {
        long keyBytes = 4L * shape.keySize();
        kernels.convolution().run(spare, oldestInput, taps + head * (shape.taps() * rowBytes));
        normalise.run(row, spare, queryScale);
        normalise.run(row + keyBytes, spare + keyBytes, keyScale);
        Raw.copy(spare + valueOffset(0), row + valueOffset(0), rowBytes - valueOffset(0));
    }

    /** StrictMath, because the interpreter's and the JIT's Math may differ in the last bit. */
    private void writeGates(Operands at, int first, int tokens, int valueHead, long gates) {
        for (int i = 0; i < tokens; i++) {
            double step = Raw.getFloat(input(at, 4, first + i), valueHead) + stepBiases[valueHead];
            double softplus = step > 20 ? step : StrictMath.log1p(StrictMath.exp(step));
            double decay = StrictMath.exp(decayRates[valueHead] * softplus);
            // Less would make the matrix's products subnormal, and so slow.
            Raw.putFloat(gates, 2 * i, decay < 1e-20 ? 0 : (float) decay);
            Raw.putFloat(gates, 2 * i + 1, (float) (1
                    / (1 + StrictMath.exp(-Raw.getFloat(input(at, 3, first + i), valueHead)))));
        }
    }

    private long input(Operands at, int index, int row) {
        return at.input(index) + row * strideBytes[index];
    }

    private long valueOffset(int member) {
        return 4L * (2 * shape.keySize() + member * shape.valueSize());
    }
}
