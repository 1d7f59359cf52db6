package dev.lungo.cpu.program;

import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Rows;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import java.util.List;

/** A node as the executor sees it. */
final class NodeThunk implements Thunk {
    private final NodeWork work;
    private final Rows rows;
    private final Action action;
    private final Operands operands;

    NodeThunk(Node node, NodeWork work, Action action, Operands operands) {
        this.work = work;
        rows = (node.outputs().isEmpty() ? node.input() : node.output()).rows();
        this.action = action;
        this.operands = operands;
    }

    @Override
    public String name() {
        return work.workload().name();
    }

    @Override
    public String kind() {
        return work.workload().kind();
    }

    @Override
    public List<BufferUse> bufferUses() {
        return operands.uses();
    }

    @Override
    public long costNanos() {
        return action.costNanos();
    }

    @Override
    public Completion execute(RunContext context) {
        operands.resolve(context);
        int count = operands.step().count(rows);
        if (count > 0) {
            ThreadLog log = Recorder.GLOBAL.log();
            if (log != null) {
                work.describe(log, operands.step(), count);
            }
            action.run(context, operands, count);
        }
        return Completion.done();
    }
}
