package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.cpu.tuning.Planner;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.compile.MemoryPlan;
import dev.lungo.graph.compile.NodeWork;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Pooling;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.weights.Run;
import dev.lungo.runtime.executor.Access;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Thunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns each node into a thunk, plans the memory, and gives each thunk its planned ranges as its buffer uses. */
final class Lowering {
    /** The allocations of a run: the step, every tensor and workspace, then the layers' state, then a rank's share of the step. */
    static final int STEP = 0;

    static final int TENSORS = 1;
    static final int FIRST_CACHE = 2;

    private final StateMemory state;
    private final List<KvLayout> caches;
    private final Kernels kernels;
    private final Weights weights;
    private final Planner planner;
    private final int lanes;
    private final StepLimits limits;
    private final MemoryPlan plan;
    private final List<Thunk> thunks = new ArrayList<>();
    private int recurrences;

    Lowering(
            Network network,
            StepLayout layout,
            StateMemory state,
            Kernels kernels,
            Weights weights,
            Planner planner,
            int lanes,
            @Nullable RankLowering ranks) {
        this.state = state;
        caches = state.caches();
        limits = layout.limits();
        this.kernels = kernels;
        this.weights = weights;
        this.planner = planner;
        this.lanes = lanes;
        List<Node> nodes = network.nodes();
        List<Optional<Action>> actions =
                nodes.stream().map(node -> Optional.ofNullable(action(node))).toList();
        long[] workspaceBytes = actions.stream()
                .mapToLong(action -> action.map(Action::workspaceBytes).orElse(0L))
                .toArray();
        plan = new MemoryPlan(
                network,
                tensor -> (long) (ranks == null ? layout.limits().tokens() : ranks.mostRows(tensor.rows()))
                        * tensor.strideBytes(),
                workspaceBytes);
        if (ranks != null) {
            ranks.begin(thunks);
        }
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            Rows rows = NodeThunk.rowsOf(node);
            if (ranks == null) {
                add(node, i, actions.get(i).orElseThrow(), layout, BufferUse.read(STEP, 0, layout.bytes()));
                continue;
            }
            ranks.await(node.inputs(), thunks);
            if (node.op() instanceof Op.Transfer op) {
                ranks.transfer(node, op, read(plan.of(node.input())), write(plan.of(node.output())), thunks);
            } else {
                add(node, i, actions.get(i).orElseThrow(), ranks.layout(rows), ranks.stepUse(rows));
            }
        }
        if (ranks != null) {
            ranks.end(thunks);
        }
    }

    private void add(Node node, int index, Action action, StepLayout layout, BufferUse step) {
        MemoryPlan.Range workspace = plan.workspace(index);
        Operands operands = new Operands(
                new StepView(layout, isInRing(node.op())),
                step,
                node.inputs().stream().map(plan::of).map(Lowering::read).toList(),
                node.outputs().stream().map(plan::of).map(Lowering::write).toList(),
                workspace.length() == 0 ? null : write(workspace),
                cache(node.op()));
        thunks.add(new NodeThunk(node, new NodeWork(node, state.type()).workload(), action, operands));
    }

    MemoryPlan plan() {
        return plan;
    }

    List<Thunk> thunks() {
        return thunks;
    }

    /** Null for a transfer, which is more than one thunk. */
    private @Nullable Action action(Node node) {
        return switch (node.op()) {
            case Op.Project project -> new ProjectAction(node, project, weights, planner, lanes);
            case Op.RowWise op -> new RowWiseAction(node, op, kernels, weights, lanes);
            case Op.Lookup lookup -> RowActions.lookup(node, lookup, weights.matrix(lookup.table()));
            case Op.LookupShard lookup -> RowActions.lookup(node, lookup, weights.matrix(lookup.table()));
            case Op.MergeAttention op -> new MergeAttentionAction(node, op, lanes);
            case Op.Transfer _ -> null;
            case Op.Columns(List<Run> runs) -> RowActions.columns(node, runs);
            case Op.Pool(Pooling pooling) ->
                RowActions.pool(node, pooling, kernels.addScaled(node.output().width()), lanes);
            case Op.Experts op ->
                new ExpertsAction(node, op, kernels, weights, planner, lanes, limits.tokens() + limits.sequences());
            case Op.DeltaRule op -> new DeltaAction(node, op, kernels, weights, lanes);
            case Op.SelectSampled _ -> RowActions.selectSampled(node);
            case Op.RotaryTable(Rope rope) -> new RotaryTableAction(node, rope);
            case Op.StoreKv(KvState stored) -> new StoreKvAction(node, caches.get(stored.index()), kernels);
            case Op.Attend op -> new AttendAction(caches.get(op.state().index()), op, kernels, planner, lanes);
        };
    }

    private @Nullable BufferUse cache(Op op) {
        return switch (op) {
            case Op.StoreKv store -> whole(store.state().index(), Access.WRITE);
            case Op.DeltaRule _ -> whole(caches.size() + recurrences++, Access.WRITE);
            case Op.Attend attend -> whole(attend.state().index(), Access.READ);
            default -> null;
        };
    }

    private BufferUse whole(int layerState, Access access) {
        return new BufferUse(
                FIRST_CACHE + layerState, 0, state.allocations().get(layerState).byteSize(), access);
    }

    private boolean isInRing(Op op) {
        return (op instanceof Op.StoreKv store && limits.seats().holds(store.state()))
                || (op instanceof Op.Attend attend && limits.seats().holds(attend.state()));
    }

    private static BufferUse write(MemoryPlan.Range range) {
        return BufferUse.write(TENSORS, range.offset(), range.length());
    }

    private static BufferUse read(MemoryPlan.Range range) {
        return BufferUse.read(TENSORS, range.offset(), range.length());
    }
}
