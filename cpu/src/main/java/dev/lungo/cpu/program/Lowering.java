package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.tuning.Planner;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.compile.MemoryPlan;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.runtime.executor.Access;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Thunk;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns each node into a thunk, plans the memory, and gives each thunk its planned ranges as its buffer uses. */
final class Lowering {
    /** The allocations of a run: the step, every tensor and workspace, then a cache per layer. */
    static final int STEP = 0;

    static final int TENSORS = 1;
    static final int FIRST_CACHE = 2;

    private final List<KvLayout> caches;
    private final Kernels kernels;
    private final Weights weights;
    private final Planner planner;
    private final int lanes;
    private final MemoryPlan plan;
    private final List<Thunk> thunks = new ArrayList<>();

    Lowering(
            Network network,
            StepLayout layout,
            List<KvLayout> caches,
            Kernels kernels,
            Weights weights,
            Planner planner,
            int lanes) {
        this.caches = caches;
        this.kernels = kernels;
        this.weights = weights;
        this.planner = planner;
        this.lanes = lanes;
        List<Node> nodes = network.nodes();
        List<Action> actions = nodes.stream().map(this::action).toList();
        long[] workspaceBytes =
                actions.stream().mapToLong(Action::workspaceBytes).toArray();
        plan = new MemoryPlan(network, layout.limits().tokens(), workspaceBytes);
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            MemoryPlan.Range workspace = plan.workspace(i);
            Operands operands = new Operands(
                    layout,
                    BufferUse.read(STEP, 0, layout.bytes()),
                    node.inputs().stream()
                            .map(plan::of)
                            .map(r -> BufferUse.read(TENSORS, r.offset(), r.length()))
                            .toList(),
                    node.outputs().stream().map(plan::of).map(Lowering::write).toList(),
                    workspace.length() == 0 ? null : write(workspace),
                    cache(node.op()));
            thunks.add(new NodeThunk(node, new NodeWork(node, caches).workload(), actions.get(i), operands));
        }
    }

    MemoryPlan plan() {
        return plan;
    }

    List<Thunk> thunks() {
        return thunks;
    }

    private Action action(Node node) {
        return switch (node.op()) {
            case Op.Project project -> new ProjectAction(node, project, weights, planner, lanes);
            case Op.RowWise op -> new RowWiseAction(node, op, kernels, weights, lanes);
            case Op.Lookup lookup -> RowActions.lookup(node, lookup, weights.matrix(lookup.table()));
            case Op.SelectSampled _ -> RowActions.selectSampled(node);
            case Op.RotaryTable(Rope rope) -> new RotaryTableAction(node, rope);
            case Op.StoreKv(KvState state) -> new StoreKvAction(node, caches.get(state.index()), kernels);
            case Op.Attend op -> new AttendAction(caches.get(op.state().index()), op, kernels, planner, lanes);
        };
    }

    private @Nullable BufferUse cache(Op op) {
        return switch (op) {
            case Op.StoreKv store -> wholeCache(store.state(), Access.WRITE);
            case Op.Attend attend -> wholeCache(attend.state(), Access.READ);
            default -> null;
        };
    }

    private BufferUse wholeCache(KvState state, Access access) {
        return new BufferUse(
                FIRST_CACHE + state.index(), 0, caches.get(state.index()).bytes(), access);
    }

    private static BufferUse write(MemoryPlan.Range range) {
        return BufferUse.write(TENSORS, range.offset(), range.length());
    }
}
