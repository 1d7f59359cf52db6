package dev.lungo.cuda.program;

import dev.lungo.cuda.attention.KvCache;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.work.DeviceStep;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.cuda.work.Workspace;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.compile.MemoryPlan;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.runtime.executor.Access;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Buffers;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The allocations of a run, and where each tensor lies in them: the step, the tensors, the workspace, then the caches. */
final class Placement {
    private static final int STEP = 0;
    private static final int TENSORS = 1;
    private static final int WORKSPACE = 2;
    private static final int FIRST_CACHE = 3;

    private final Stacking stacking;
    private final MemoryPlan plan;
    private final DeviceStep step;
    private final long tensors;
    private final Workspace workspace;
    private final List<KvCache> caches;

    /** @param network with the nodes that {@code stacking} gave */
    Placement(
            Network network,
            Stacking stacking,
            int mostShareRows,
            long workspaceBytes,
            KvType kvType,
            Workshop workshop,
            Memory memory) {
        this.stacking = stacking;
        StepLimits limits = workshop.limits();
        List<Node> nodes = network.nodes().stream()
                .map(node -> new Node(
                        node.name(),
                        node.op(),
                        node.inputs().stream().map(this::whole).toList(),
                        node.outputs()))
                .toList();
        plan = new MemoryPlan(
                new Network(nodes, whole(network.logits()), network.states()),
                tensor -> (long) (tensor.rows() == Rows.LOCAL ? mostShareRows : limits.tokens())
                        * Region.strideOf(tensor.width())
                        * Region.elementBytes(tensor.format()),
                new long[nodes.size()]);
        StepLayout layout = new StepLayout(limits);
        step = new DeviceStep(layout, memory.allocate(layout.bytes(), "a step"));
        tensors = memory.allocate(plan.bytes(), "a step of %,d tokens".formatted(limits.tokens()));
        workspace = new Workspace(memory.allocate(workspaceBytes, "the workspace"), workspaceBytes);
        caches = network.states().stream()
                .map(state -> KvCache.allocate(
                        state, kvType, limits.pages() / state.stripe().count(), memory, workshop.stream()))
                .toList();
    }

    DeviceStep step() {
        return step;
    }

    Workspace workspace() {
        return workspace;
    }

    List<KvCache> caches() {
        return caches;
    }

    Region region(Tensor tensor) {
        Stacking.View view = stacking.view(tensor);
        return new Region(
                tensors + plan.of(view.whole()).offset() + 4L * view.column(),
                Region.strideOf(view.whole().width()));
    }

    /** For the executor, which only compares their ranges. The host cannot read these addresses. */
    Buffers buffers() {
        List<MemorySegment> allocations = new ArrayList<>();
        allocations.add(STEP, range(step.address(), step.layout().bytes()));
        allocations.add(TENSORS, range(tensors, plan.bytes()));
        allocations.add(WORKSPACE, range(workspace.address(), workspace.bytes()));
        caches.forEach(cache -> allocations.add(range(cache.address(), cache.bytes())));
        return Buffers.of(allocations);
    }

    List<BufferUse> uses(Node node) {
        List<BufferUse> uses = new ArrayList<>();
        uses.add(BufferUse.read(STEP, 0, step.layout().bytes()));
        node.inputs().forEach(input -> uses.add(use(input, Access.READ)));
        node.outputs().forEach(output -> uses.add(use(output, Access.WRITE)));
        if (node.op() instanceof Op.Project || node.op() instanceof Op.Attend) {
            uses.add(BufferUse.write(WORKSPACE, 0, workspace.bytes()));
        }
        if (node.op() instanceof Op.StoreKv(KvState state)) {
            uses.add(use(state, Access.WRITE));
        } else if (node.op() instanceof Op.Attend attend) {
            uses.add(use(attend.state(), Access.READ));
        }
        return List.copyOf(uses);
    }

    private BufferUse use(Tensor tensor, Access access) {
        MemoryPlan.Range range = plan.of(whole(tensor));
        return new BufferUse(TENSORS, range.offset(), range.length(), access);
    }

    private BufferUse use(KvState state, Access access) {
        return new BufferUse(
                FIRST_CACHE + state.index(), 0, caches.get(state.index()).bytes(), access);
    }

    private Tensor whole(Tensor tensor) {
        return stacking.view(tensor).whole();
    }

    private static MemorySegment range(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }
}
