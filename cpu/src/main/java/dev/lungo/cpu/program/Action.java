package dev.lungo.cpu.program;

import dev.lungo.runtime.executor.RunContext;

/** What a node does on the CPU. An action keeps the current run's arguments, so a program runs one step at a time. */
interface Action {
    default long workspaceBytes() {
        return 0;
    }

    /** A rough time for a step of one token, which tells the executor whether overlapping it could pay. */
    long costNanos();

    /** @param rows how many rows the node has in this step, at least one */
    void run(RunContext context, Operands operands, int rows);
}
