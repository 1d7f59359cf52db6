package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.WorkerPool;
import org.jspecify.annotations.Nullable;

/** An action that handles each row on its own, and shares the rows between threads when there are enough. */
abstract class RowLoop implements Action, WorkerPool.Loop {
    /** Less work than this is not worth handing to another thread. */
    private static final int TASK_NANOS = 8_000;

    private final int rowNanos;
    private final int taskRows;
    private @Nullable Operands operands;
    private int rows;

    RowLoop(int rowNanos) {
        this.rowNanos = rowNanos;
        taskRows = Math.ceilDiv(TASK_NANOS, Math.max(1, rowNanos));
    }

    abstract void row(Operands at, long row, int lane);

    @Override
    public final long costNanos() {
        return rowNanos;
    }

    @Override
    public final void run(RunContext context, Operands operands, int rows) {
        this.operands = operands;
        this.rows = rows;
        context.parallelFor(Math.ceilDiv(rows, taskRows), this);
    }

    @Override
    public final void run(int task, int lane) {
        for (int row = task * taskRows; row < Math.min(rows, (task + 1) * taskRows); row++) {
            row(requireNonNull(operands), row, lane);
        }
    }
}
