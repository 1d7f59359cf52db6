package dev.lungo.stress;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;

/** Two independent thunks, and a third that adds both their cells to its own. A second execution of it would show. */
final class Diamond {
    static final BufferUse LEFT = BufferUse.write(0, 0, Integer.BYTES);
    static final BufferUse RIGHT = BufferUse.write(0, Integer.BYTES, Integer.BYTES);
    static final BufferUse SUM = BufferUse.write(0, 2L * Integer.BYTES, Integer.BYTES);

    private record Step(String name, List<BufferUse> bufferUses, Function<RunContext, Completion> body)
            implements Thunk {
        @Override
        public String kind() {
            return "stress";
        }

        @Override
        public Completion execute(RunContext context) {
            return body.apply(context);
        }
    }

    final Buffers buffers = Buffers.of(List.of(MemorySegment.ofArray(new int[3])));

    static ThunkExecutor executor(Function<RunContext, Completion> left, Function<RunContext, Completion> right) {
        ThunkExecutor executor = ThunkExecutor.of(
                List.of(
                        new Step("left", List.of(LEFT), left),
                        new Step("right", List.of(RIGHT), right),
                        new Step("join", List.of(LEFT, RIGHT, SUM), Diamond::join)),
                ExecutorOptions.builder().shortListThunks(0).smallBufferBytes(0).build());
        if (executor.isSequential()) {
            throw new IllegalStateException("A sequential executor has no counters to test.");
        }
        return executor;
    }

    static Completion add(RunContext context, BufferUse cell, int value) {
        context.memory(cell).set(JAVA_INT, 0, read(context, cell) + value);
        return Completion.done();
    }

    /** Plain stores, which only the executor's counters make visible. */
    void write(BufferUse cell, int value) {
        buffers.allocation(0).set(JAVA_INT, cell.offset(), value);
    }

    int sum() {
        return buffers.allocation(0).get(JAVA_INT, SUM.offset());
    }

    private static Completion join(RunContext context) {
        return add(context, SUM, read(context, LEFT) + read(context, RIGHT));
    }

    private static int read(RunContext context, BufferUse cell) {
        return context.memory(cell).get(JAVA_INT, 0);
    }
}
