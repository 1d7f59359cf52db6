package dev.lungo.cpu.program;

import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Rows;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import java.util.List;

/** A node as the executor sees it. */
final class NodeThunk implements Thunk {
    private final String name;
    private final String kind;
    private final Rows rows;
    private final Action action;
    private final Operands operands;

    NodeThunk(Node node, Action action, Operands operands) {
        name = node.name();
        kind = node.op().getClass().getSimpleName();
        rows = (node.outputs().isEmpty() ? node.input() : node.output()).rows();
        this.action = action;
        this.operands = operands;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String kind() {
        return kind;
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
            action.run(context, operands, count);
        }
        return Completion.done();
    }
}
