package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.runtime.executor.RunContext;

/** Attention over the layer's cache. */
record AttendAction(Attention attention) implements Action {
    @Override
    public long workspaceBytes() {
        return attention.workspaceBytes();
    }

    /** The true cost follows the depth, which only the step knows. */
    @Override
    public long costNanos() {
        return 20_000;
    }

    @Override
    public void run(RunContext context, Operands operands, int rows) {
        attention.run(
                context,
                operands.step(),
                operands.input(0),
                operands.cache(),
                operands.output(0),
                operands.workspace());
    }
}
