package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.graph.ir.Node;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.WorkerPool;
import org.jspecify.annotations.Nullable;

/** Writes a step's keys and values, head by head: neighbouring rows share their keys' cache lines, and heads do not. */
final class StoreKvAction implements Action, WorkerPool.Loop {
    /** Each head's page is far from the last, so a write is mostly waiting for memory. */
    private static final int WRITE_NANOS = 500;

    private static final int TASK_WRITES = 16;

    private final KvLayout layout;
    private final KvWriter writer;
    private final long strideBytes;
    private @Nullable Operands operands;
    private int rows;
    private int taskWrites;

    StoreKvAction(Node node, KvLayout layout, Kernels kernels) {
        this.layout = layout;
        writer = kernels.kvWriter(layout);
        strideBytes = node.input().strideBytes();
    }

    @Override
    public long costNanos() {
        return (long) WRITE_NANOS * layout.heads();
    }

    @Override
    public void run(RunContext context, Operands operands, int rows) {
        this.operands = operands;
        this.rows = rows;
        // Whole heads, so that no two threads write to one line.
        taskWrites = Math.ceilDiv(TASK_WRITES, Math.max(1, rows)) * Math.max(1, rows);
        context.parallelFor(Math.toIntExact(Math.ceilDiv(writes(), taskWrites)), this);
    }

    @Override
    public void run(int task, int lane) {
        Operands at = requireNonNull(operands);
        long end = Math.min(writes(), (task + 1L) * taskWrites);
        for (long write = (long) task * taskWrites; write < end; write++) {
            int head = (int) (write / rows);
            int row = (int) (write % rows);
            int slot = at.step().slot(row);
            if (slot < 0) {
                continue;
            }
            long offset = row * strideBytes + 4L * head * layout.headSize();
            writer.write(
                    at.input(0) + offset,
                    at.input(1) + offset,
                    at.cache() + layout.key(head, slot),
                    at.cache() + layout.value(head, slot));
        }
    }

    private long writes() {
        return (long) rows * layout.heads();
    }
}
