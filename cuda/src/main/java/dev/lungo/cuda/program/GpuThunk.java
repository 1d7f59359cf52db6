package dev.lungo.cuda.program;

import dev.lungo.cuda.work.Work;
import dev.lungo.graph.ir.Node;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.recording.Workload;
import java.util.List;

/** A node as the executor sees it. It is done once its work is in the stream, which keeps the executor's order. */
record GpuThunk(int number, Node node, Work work, Workload workload, List<BufferUse> bufferUses, Pass pass)
        implements Thunk {
    private static final long LAUNCH_NANOS = 4_000;

    @Override
    public String name() {
        return node.name();
    }

    @Override
    public String kind() {
        return node.op().getClass().getSimpleName();
    }

    @Override
    public long costNanos() {
        return LAUNCH_NANOS;
    }

    @Override
    public Completion execute(RunContext context) {
        pass.add(this);
        return Completion.done();
    }
}
