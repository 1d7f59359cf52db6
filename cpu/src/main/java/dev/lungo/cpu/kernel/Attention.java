package dev.lungo.cpu.kernel;

import dev.lungo.runtime.executor.RunContext;

/** Attention for one layer over a whole step. It keeps a run's arguments, so it serves one run at a time. */
public interface Attention {
    long workspaceBytes();

    void run(RunContext context, StepView step, long queries, long cache, long output, long workspace);
}
