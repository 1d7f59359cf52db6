package dev.lungo.cuda.program;

import dev.lungo.cuda.work.Work;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.ResourceUse;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.recording.Workload;
import java.util.List;

/** A node as the executor sees it. It is done once its work is in a stream; streams and events keep the executor's order. */
record GpuThunk(
        int number,
        Node node,
        Work work,
        Workload workload,
        List<BufferUse> bufferUses,
        List<ResourceUse> resourceUses,
        CurrentRun currentRun)
        implements Thunk {
    static final String COLLECTIVE = "Collective";

    private static final long LAUNCH_NANOS = 4_000;

    @Override
    public String name() {
        return node.name();
    }

    @Override
    public String kind() {
        return node.op() instanceof Op.Transfer ? COLLECTIVE : workload.kind();
    }

    @Override
    public long costNanos() {
        return LAUNCH_NANOS;
    }

    @Override
    public Completion execute(RunContext context) {
        currentRun.add(this);
        return Completion.done();
    }
}
