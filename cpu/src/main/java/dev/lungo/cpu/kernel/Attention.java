package dev.lungo.cpu.kernel;

import java.util.List;

/** Attention for one layer over a whole step. It keeps a run's arguments, so it serves one run at a time. */
public interface Attention {
    long workspaceBytes();

    /** The plans worth trying, the best guess first. All give the same bits. */
    default List<AttentionPlan> plans(boolean decoding) {
        return List.of(new AttentionPlan(1, 1, AttentionPlan.Split.NEVER));
    }

    /** Takes one of {@link #plans} for later runs, in place of the best guess. */
    default void use(AttentionPlan plan) {}

    void run(Parallel threads, StepView step, long queries, long cache, long output, long workspace);
}
