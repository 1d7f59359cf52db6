package dev.lungo.cpu.conformance;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.reference.ReferenceKernels;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.WorkerPool;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** An open subject, with the memory and threads that its cases run on. */
final class Rig implements AutoCloseable {
    static final Kernels REFERENCE = new ReferenceKernels();

    /** {@code -Dlungo.seed=N} runs every case on other numbers. */
    private static final long SEED = Long.getLong("lungo.seed", 1);

    final GuardedMemory memory = new GuardedMemory();
    final Kernels kernels;

    private final Subject subject;
    private final Map<Integer, WorkerPool> pools = new HashMap<>();

    Rig(Subject subject) {
        this.subject = subject;
        kernels = subject.open(memory);
    }

    /** Runs one case, and checks its guards. Its numbers depend on its name and the seed, never on the subject. */
    void check(Object name, Consumer<Random> body) {
        try {
            body.accept(new Random(SEED * 0x9e3779b97f4a7c15L + name.toString().hashCode()));
            memory.verify();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("%s, %s, -Dlungo.seed=%d: %s".formatted(subject, name, SEED, e.getMessage()), e);
        } finally {
            memory.reset();
        }
    }

    /** A row-wise op between buffers without any padding. */
    float[] row(Kernels with, Op.RowWise op, float[] first, float[] second) {
        MemorySegment output = memory.buffer("output", 4L * first.length);
        with.rowWise(op, first.length)
                .run(output.address(), memory.input("first", first), memory.input("second", second));
        return output.toArray(JAVA_FLOAT);
    }

    /** The row's whole blocks, and nothing after them. */
    MemorySegment encode(Kernels with, RowFormat format, float[] row) {
        MemorySegment output =
                memory.buffer("encoded", (long) Math.ceilDiv(row.length, RowFormat.BLOCK) * format.blockBytes());
        with.encoder(format, row.length).run(output.address(), memory.input("floats", row), 0);
        return output;
    }

    /** Runs the body as the only thunk of an executor. */
    void execute(int threads, Consumer<RunContext> body) {
        WorkerPool pool = pools.computeIfAbsent(threads, WorkerPool::new);
        ThunkExecutor.of(List.of(new OnlyThunk(body)))
                .run(Buffers.of(List.of()), RunOptions.builder().pool(pool).build());
    }

    @Override
    public void close() {
        pools.values().forEach(WorkerPool::close);
        kernels.close();
        memory.close();
    }

    private record OnlyThunk(Consumer<RunContext> body) implements Thunk {
        @Override
        public String name() {
            return "case";
        }

        @Override
        public String kind() {
            return "Test";
        }

        @Override
        public List<BufferUse> bufferUses() {
            return List.of();
        }

        @Override
        public Completion execute(RunContext context) {
            body.accept(context);
            return Completion.done();
        }
    }
}
