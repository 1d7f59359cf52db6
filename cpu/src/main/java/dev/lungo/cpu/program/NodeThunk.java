package dev.lungo.cpu.program;

import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Rows;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import dev.lungo.runtime.recording.Workload;
import java.util.List;

/** A node as the executor sees it. */
final class NodeThunk implements Thunk {
    private final Workload workload;
    private final Rows rows;
    private final Action action;
    private final Operands operands;

    NodeThunk(Node node, Workload workload, Action action, Operands operands) {
        this.workload = workload;
        rows = rowsOf(node);
        this.action = action;
        this.operands = operands;
    }

    /** Which of a step's counts says how many rows the node has. */
    static Rows rowsOf(Node node) {
        return (node.outputs().isEmpty() ? node.input() : node.output()).rows();
    }

    @Override
    public String name() {
        return workload.name();
    }

    @Override
    public String kind() {
        return workload.kind();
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
                log.describeThunk(workload, count);
            }
            action.run(context, operands, count);
        }
        return Completion.done();
    }
}
