package dev.lungo.cuda.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.attention.Attention;
import dev.lungo.cuda.attention.Attentions;
import dev.lungo.cuda.attention.Heads;
import dev.lungo.cuda.attention.KvCache;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.product.Product;
import dev.lungo.cuda.product.Products;
import dev.lungo.cuda.ranks.GpuRank;
import dev.lungo.cuda.rows.RowWork;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.cuda.weights.Packing;
import dev.lungo.cuda.weights.Weights;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.Work;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.compile.NodeWork;
import dev.lungo.graph.compile.Passes;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Pooling;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.Route;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.Run;
import dev.lungo.runtime.executor.Resource;
import dev.lungo.runtime.executor.ResourceUse;
import dev.lungo.runtime.executor.Thunk;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rewrites a network for the GPU, places its weights and tensors, and turns each node into work. */
final class Lowering {
    private final KvType kvType;
    private final Weights weights;
    private final Products products;
    private final Attentions attentions;
    private final AttentionFusion fusion;
    private final Placement placement;
    private final RowWork rows;
    private final List<Node> nodes;
    private final Region logits;
    private final @Nullable GpuRank rank;

    /** Collectives share their packets' memory, and all ranks must start them in one order. */
    private final ResourceUse turn = ResourceUse.write(Resource.token("collectives"));

    Lowering(
            Network written,
            KvType kvType,
            Workshop workshop,
            Memory memory,
            Weights weights,
            Products products,
            Attentions attentions,
            @Nullable GpuRank rank) {
        this.rank = rank;
        this.kvType = kvType;
        this.weights = weights;
        this.products = products;
        this.attentions = attentions;
        written.nodes().forEach(Lowering::requireSupported);
        Network network = Passes.optimize(written, Packing::inputFormat);
        fusion = new AttentionFusion(network);
        Stacking stacking = new Stacking();
        nodes = stacking.apply(fusion.nodes());
        long workspaceBytes =
                nodes.stream().mapToLong(this::workspaceBytes).max().orElseThrow();
        int shareRows = rank == null ? workshop.limits().tokens() : rank.mostShareRows();
        placement =
                new Placement(network.withNodes(nodes), stacking, shareRows, workspaceBytes, kvType, workshop, memory);
        rows = new RowWork(
                workshop.kernels(),
                weights,
                placement.step(),
                rank == null ? placement.step() : rank.share(placement.step()));
        logits = placement.region(network.logits());
    }

    Placement placement() {
        return placement;
    }

    Region logits() {
        return logits;
    }

    List<Thunk> thunks(CurrentRun currentRun) {
        List<Thunk> thunks = new ArrayList<>();
        for (Node node : nodes) {
            thunks.add(new GpuThunk(
                    thunks.size(),
                    node,
                    work(node),
                    new NodeWork(node, kvType).workload(),
                    placement.uses(node),
                    node.op() instanceof Op.Transfer ? List.of(turn) : List.of(),
                    currentRun));
        }
        return thunks;
    }

    private static void requireSupported(Node node) {
        boolean supported = switch (node.op()) {
            case Op.Attend attend -> attend.sinks() == null;
            case Op.Columns(List<Run> runs) ->
                runs.size() == 1 && runs.getFirst().first() % 4 == 0;
            case Op.MergeAttention merge -> merge.sinks() == null;
            case Op.Lookup _,
                    Op.LookupShard _,
                    Op.Transfer _,
                    Op.Pool _,
                    Op.Scale _,
                    Op.Gelu _,
                    Op.SoftCap _,
                    Op.Project _,
                    Op.StoreKv _,
                    Op.SelectSampled _,
                    Op.RotaryTable _,
                    Op.Norm _,
                    Op.Encode _,
                    Op.Add _,
                    Op.Multiply _,
                    Op.Activate _,
                    Op.Gate _,
                    Op.Rotate _ -> true;
            default -> false;
        };
        if (!supported) {
            throw unsupported(node);
        }
    }

    private static IllegalArgumentException unsupported(Node node) {
        return new IllegalArgumentException("The CUDA back end has no kernel for %s (%s). Use the CPU."
                .formatted(node.name(), node.op().getClass().getSimpleName()));
    }

    private long workspaceBytes(Node node) {
        return switch (node.op()) {
            case Op.Project project -> products.workspaceBytes(matrix(project));
            case Op.Attend attend -> attentions.workspaceBytes(heads(node, attend));
            default -> 0;
        };
    }

    private Work work(Node node) {
        List<Region> inputs = node.inputs().stream().map(placement::region).toList();
        Tensor result = node.output();
        Region output = placement.region(result);
        return switch (node.op()) {
            case Op.Project project -> {
                Region added = inputs.size() > 1 ? inputs.getLast() : bias(project);
                yield products.work(
                        new Product(matrix(project), inputs.getFirst().address(), added, output, result.rows()),
                        placement.workspace());
            }
            case Op.Attend attend ->
                attentions.work(
                        heads(node, attend),
                        new Attention(
                                placement.step(), inputs.getFirst(), cache(attend.state()), output, attend.scale()),
                        placement.workspace());
            case Op.StoreKv(KvState state) ->
                rows.storeHeads(fusion.steps(state), result.width() / state.headSize(), inputs, cache(state), output);
            case Op.RowWise op -> rows.rowWise(op, inputs, result, output);
            case Op.Lookup lookup -> rows.lookup(lookup, output);
            case Op.LookupShard shard -> rows.lookup(shard, output);
            case Op.MergeAttention merge -> rows.joinAttention(merge, node.input(), inputs.getFirst(), output);
            case Op.Transfer op
            when op.route() == Route.SUM ->
                requireNonNull(rank).sum(node, rows.rowWise(new Op.Encode(), inputs, result, output), output);
            case Op.Transfer op ->
                requireNonNull(rank).transfer(node.name(), op, inputs.getFirst(), output, placement.step());
            case Op.SelectSampled select -> rows.selectSampled(select, inputs.getFirst(), result, output);
            case Op.Columns op -> rows.columns(op, inputs.getFirst(), result, output);
            case Op.Pool(Pooling pooling) -> rows.pool(pooling, inputs.getFirst(), result, output);
            case Op.RotaryTable(Rope rope) -> rows.rotaryTable(rope, output);
            default -> throw unsupported(node);
        };
    }

    private Matrix matrix(Op.Project project) {
        return weights.matrix(
                project.projections().stream().map(Op.Projection::weight).toList());
    }

    /** One row for the whole stack, with zeros for the projections that have none. */
    private Region bias(Op.Project project) {
        if (project.projections().stream().allMatch(projection -> projection.bias() == null)) {
            return Region.NONE;
        }
        float[] row = new float[matrix(project).rows()];
        int column = 0;
        for (Op.Projection projection : project.projections()) {
            if (projection.bias() != null) {
                System.arraycopy(
                        BlockDecoder.decode(projection.bias()),
                        0,
                        row,
                        column,
                        projection.weight().rows());
            }
            column += Matrix.paddedRows(projection.weight());
        }
        return new Region(weights.floats(row), 0);
    }

    private Heads heads(Node node, Op.Attend attend) {
        KvState state = attend.state();
        RowFormat format = node.output().format() == RowFormat.BF16 ? RowFormat.BF16 : RowFormat.F32;
        return new Heads(
                attend.queryHeads(), state.heads(), state.headSize(), state.mask(), kvType, format, state.stripe());
    }

    private KvCache cache(KvState state) {
        return placement.caches().get(state.index());
    }
}
