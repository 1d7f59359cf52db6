package dev.lungo.cuda.rows;

import dev.lungo.cuda.attention.KvCache;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.rows.RowKernels.Formula;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.cuda.weights.Weights;
import dev.lungo.cuda.work.DeviceStep;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.Work;
import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Pooling;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.Weight;
import java.util.List;

/** The work of the ops that have one kernel and no plans. */
public final class RowWork {
    private final Kernels kernels;
    private final Weights weights;
    private final DeviceStep step;
    private final DeviceStep share;

    /** @param share the ids and positions of this rank's tokens */
    public RowWork(Kernels kernels, Weights weights, DeviceStep step, DeviceStep share) {
        this.share = share;
        this.kernels = kernels;
        this.weights = weights;
        this.step = step;
    }

    /** @param inputs one or two, as the op has */
    public Work rowWise(Op.RowWise op, List<Region> inputs, Tensor result, Region output) {
        return switch (op) {
            case Op.Norm norm -> norm(norm, inputs.getFirst(), result, output);
            case Op.Encode _ -> elementwise(Formula.COPY, op, inputs, result, output);
            case Op.Add _ -> elementwise(Formula.ADD, op, inputs, result, output);
            case Op.Multiply _ -> elementwise(Formula.MULTIPLY, op, inputs, result, output);
            case Op.Activate _ -> elementwise(Formula.ACTIVATE, op, inputs, result, output);
            case Op.Gate _ -> elementwise(Formula.GATE, op, inputs, result, output);
            case Op.Rotate _ -> elementwise(Formula.ROTATE, op, inputs, result, output);
            case Op.Scale _ -> elementwise(Formula.SCALE, op, inputs, result, output);
            case Op.Gelu _ -> elementwise(Formula.GELU, op, inputs, result, output);
            case Op.SoftCap _ -> elementwise(Formula.SOFT_CAP, op, inputs, result, output);
            default -> throw new IllegalArgumentException("No kernel computes " + op + ".");
        };
    }

    public Work selectSampled(Op.SelectSampled op, Region input, Tensor result, Region output) {
        return elementwise(Formula.COPY, op, List.of(input), result, output);
    }

    /** One run, which starts at a multiple of four. */
    public Work columns(Op.Columns op, Region input, Tensor result, Region output) {
        return elementwise(
                Formula.COPY,
                op,
                List.of(new Region(input.address() + 4L * op.runs().getFirst().first(), input.stride())),
                result,
                output);
    }

    public Work pool(Pooling pooling, Region input, Tensor result, Region output) {
        Kernel kernel = kernels.get(RowKernels.pool());
        long[] arguments = {
            input.address(),
            input.stride(),
            step.sampledRows(),
            step.positions(),
            result.width(),
            pooling == Pooling.MEAN ? 1 : 0,
            output.address(),
            output.stride()
        };
        return (stream, shape) -> stream.launch(
                kernel, new Grid(shape.sampled(), Math.ceilDiv(result.width(), RowKernels.POOL_THREADS)), arguments);
    }

    public Work lookup(Op.Lookup op, Region output) {
        long indices = switch (op.index()) {
            case TOKEN -> share.tokens();
            case POSITION -> share.positions();
            case SEGMENT -> step.segments();
        };
        return lookup(op.table(), indices, 0, false, output);
    }

    public Work lookup(Op.LookupShard op, Region output) {
        return lookup(op.table(), share.tokens(), op.firstToken(), true, output);
    }

    private Work lookup(Weight weight, long indices, int firstRow, boolean isShard, Region output) {
        Matrix table = weights.matrix(List.of(weight));
        Kernel kernel = kernels.get(RowKernels.lookup(table.packing()));
        long[] arguments = {
            table.address(), table.chunks(), indices, firstRow, weight.rows() - 1L, isShard ? 1 : 0, output.address()
        };
        return (stream, shape) -> stream.launch(
                kernel, new Grid(shape.shareRows(), Math.ceilDiv(table.chunks(), RowKernels.LOOKUP_WARPS)), arguments);
    }

    public Work joinAttention(Op.MergeAttention op, Tensor parts, Region input, Region output) {
        Kernel kernel = kernels.get(RowKernels.joinAttention());
        long[] arguments = {
            input.address(),
            input.stride(),
            parts.width() / (op.heads() * (op.headSize() + 1)),
            op.headSize(),
            output.address(),
            output.stride()
        };
        return (stream, shape) -> stream.launch(kernel, new Grid(shape.count(parts.rows()), op.heads()), arguments);
    }

    public Work rotaryTable(Rope rope, Region output) {
        Kernel kernel = kernels.get(RowKernels.rotaryTable());
        long frequencies = weights.floats(rope.frequencies());
        return (stream, shape) -> stream.launch(
                kernel,
                new Grid(shape.shareRows(), 1),
                share.positions(),
                frequencies,
                rope.frequencies().length,
                neighbours(rope),
                Kernel.bits(rope.magnitude()),
                output.address(),
                output.stride());
    }

    /** @param inputs the queries, keys and values, and then the rotary table if there is a rotation */
    public Work storeHeads(HeadSteps steps, int queryHeads, List<Region> inputs, KvCache cache, Region queries) {
        KvState state = cache.state();
        Kernel kernel = kernels.get(RowKernels.storeHeads(state.headSize(), cache.type(), steps));
        Op.Norm queryNorm = steps.queryNorm();
        Op.Norm keyNorm = steps.keyNorm();
        Rope rope = steps.rope();
        Region table = rope == null ? Region.NONE : inputs.get(3);
        long[] arguments = {
            inputs.get(0).address(),
            inputs.get(0).stride(),
            inputs.get(1).address(),
            inputs.get(1).stride(),
            inputs.get(2).address(),
            inputs.get(2).stride(),
            queryHeads,
            state.heads(),
            queryNorm == null ? 0 : weights.vector(queryNorm.scale()),
            keyNorm == null ? 0 : weights.vector(keyNorm.scale()),
            Kernel.bits(keyNorm == null ? 0 : keyNorm.epsilon()),
            table.address(),
            table.stride(),
            step.slots(),
            cache.keys(),
            cache.values(),
            queries.address(),
            queries.stride()
        };
        int blocks = Math.ceilDiv(queryHeads + 2 * state.heads(), RowKernels.HEAD_WARPS);
        return (stream, shape) -> stream.launch(kernel, new Grid(shape.tokens(), blocks), arguments);
    }

    private Work norm(Op.Norm norm, Region input, Tensor result, Region output) {
        int size = norm.scale().columns();
        int runs = result.width() / size;
        Kernel kernel = kernels.get(RowKernels.norm(size, result.format()));
        long[] arguments = {
            input.address(),
            input.stride(),
            weights.vector(norm.scale()),
            weights.vector(norm.bias()),
            size,
            runs,
            norm.kind() == Op.Norm.Kind.LAYER ? 1 : 0,
            Kernel.bits(norm.epsilon()),
            output.address(),
            output.stride()
        };
        return (stream, shape) ->
                stream.launch(kernel, new Grid(Math.multiplyExact(shape.count(result.rows()), runs), 1), arguments);
    }

    private Work elementwise(Formula formula, Op op, List<Region> inputs, Tensor result, Region output) {
        Kernel kernel = kernels.get(RowKernels.elementwise(formula, result.format()));
        Activation activation = switch (op) {
            case Op.Activate(Activation f) -> f;
            case Op.Gate(Activation f) -> f;
            default -> Activation.SILU;
        };
        float linear = switch (op) {
            case Op.Scale(Weight factor) -> BlockDecoder.decode(factor)[0];
            case Op.SoftCap(float cap) -> cap;
            default -> (float) activation.linear();
        };
        Op.Rotate rotate = op instanceof Op.Rotate own ? own : null;
        long[] arguments = {
            inputs.getFirst().address(),
            inputs.getFirst().stride(),
            inputs.getLast().address(),
            inputs.getLast().stride(),
            op instanceof Op.SelectSampled ? step.sampledRows() : 0,
            result.width(),
            Kernel.bits(linear),
            Kernel.bits((float) activation.cubic()),
            rotate == null ? 0 : rotate.headSize(),
            rotate == null ? 0 : rotate.rope().rotatedElements(),
            rotate == null ? 0 : neighbours(rotate.rope()),
            output.address(),
            output.stride()
        };
        int blocksInRow = Math.ceilDiv(output.stride(), 4 * RowKernels.ELEMENTWISE_THREADS);
        return (stream, shape) ->
                stream.launch(kernel, new Grid(shape.count(result.rows()) * blocksInRow, 1), arguments);
    }

    private static int neighbours(Rope rope) {
        return rope.pairing() == Rope.Pairing.NEIGHBOURS ? 1 : 0;
    }
}
