package dev.lungo.graph.plugin;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An op that is attached to one execution context. One thread at a time may use it. It throws {@link PluginException}. */
public final class PluginContext implements AutoCloseable {
    private final PluginOp op;
    private final PluginRuntime runtime;
    private final Invocation invocation = new Current();
    private @Nullable List<Extent> extents;
    private List<Descriptor> inputs = List.of();
    private List<Descriptor> outputs = List.of();
    private List<MemorySegment> inputMemory = List.of();
    private List<MemorySegment> outputMemory = List.of();
    private MemorySegment workspace = MemorySegment.NULL;
    private long stream;
    private boolean closed;

    PluginContext(PluginOp op) {
        this.op = op;
        runtime = Hooks.runtime(op.plugin).attach();
        try {
            runtime.setTactic(op.tactic());
        } catch (RuntimeException e) {
            runtime.detach();
            throw e;
        }
    }

    /** The shapes for the runs that follow, which must lie within those that the op was built for. */
    public void setInputs(List<Extent> given) {
        if (given.equals(extents)) {
            return;
        }
        extents = null;
        extents = Hooks.call(op.id(), "given these shapes", () -> {
            Wiring wiring = op.wiring;
            if (given.size() != wiring.least().size()
                    || !IntStream.range(0, given.size())
                            .allMatch(i -> given.get(i)
                                    .isWithin(
                                            wiring.least().get(i), wiring.most().get(i)))) {
                throw new IllegalArgumentException(
                        "It was built for %s to %s, not %s.".formatted(wiring.least(), wiring.most(), given));
            }
            inputs = wiring.inputs(given);
            outputs = wiring.outputs(dim -> dim.range(given, given)[1]);
            if (outputs.stream().flatMap(output -> output.shape().stream()).anyMatch(length -> length < 0)) {
                throw new IllegalArgumentException("An output would have a negative length: " + outputs);
            }
            runtime.shapesChanged(inputs, outputs);
            return List.copyOf(given);
        });
    }

    /** Checks that every segment is long enough, and runs the op. It allocates nothing. */
    public void enqueue(List<MemorySegment> in, List<MemorySegment> out, MemorySegment scratch, long deviceStream) {
        try {
            if (closed || extents == null) {
                throw new IllegalArgumentException(
                        closed ? "Its context is closed." : "Its inputs' shapes have not been set.");
            } else if (scratch.byteSize() < op.workspaceBytes()) {
                throw new IllegalArgumentException("It needs %,d bytes of workspace.".formatted(op.workspaceBytes()));
            }
            requireRoom("input", inputs, in);
            requireRoom("output", outputs, out);
            inputMemory = in;
            outputMemory = out;
            workspace = scratch;
            stream = deviceStream;
            runtime.enqueue(invocation);
        } catch (RuntimeException e) {
            throw Hooks.failure(op.id(), "run", e);
        }
    }

    /** After a run, an output's shape with the lengths that depend on the data. */
    public List<Long> outputShape(int index, List<MemorySegment> out) {
        List<Long> shape = new ArrayList<>(outputs.get(index).shape());
        for (int axis = 0; axis < shape.size(); axis++) {
            Dim dim = op.wiring.outputShapes().get(index).get(axis);
            if (dim.kind == Dim.Kind.HELD) {
                MemorySegment holder = out.get((int) dim.first);
                boolean isInt = outputs.get((int) dim.first).format().type() == DataType.INT32;
                long length = isInt ? holder.get(JAVA_INT_UNALIGNED, 0) : holder.get(JAVA_LONG_UNALIGNED, 0);
                if (length < 0 || length > shape.get(axis)) {
                    throw new PluginException("The plugin %s gave output %d a length of %d, outside 0 to %d."
                            .formatted(op.id(), index, length, shape.get(axis)));
                }
                shape.set(axis, length);
            }
        }
        return List.copyOf(shape);
    }

    /** The op as a thunk for the executor, which runs with the shapes that are set at the time. */
    public Thunk thunk(String name, List<BufferUse> in, List<BufferUse> out, BufferUse scratch) {
        List<BufferUse> uses =
                Stream.of(in, out, List.of(scratch)).flatMap(List::stream).toList();
        return new PluginThunk(name, op.id().name(), uses, in.size(), this);
    }

    private record PluginThunk(
            String name, String kind, List<BufferUse> bufferUses, int inputCount, PluginContext plugin)
            implements Thunk {
        @Override
        public Completion execute(RunContext context) {
            List<MemorySegment> memory =
                    bufferUses.stream().map(context::memory).toList();
            plugin.enqueue(
                    memory.subList(0, inputCount), memory.subList(inputCount, memory.size() - 1), memory.getLast(), 0);
            return Completion.done();
        }
    }

    /** At the shapes that are set. */
    public List<Descriptor> inputs() {
        return inputs;
    }

    /** A data-dependent dimension has its bound. */
    public List<Descriptor> outputs() {
        return outputs;
    }

    final class Current implements Invocation {
        @Override
        public List<Descriptor> inputs() {
            return inputs;
        }

        @Override
        public List<Descriptor> outputs() {
            return outputs;
        }

        @Override
        public MemorySegment input(int index) {
            return inputMemory.get(index);
        }

        @Override
        public MemorySegment output(int index) {
            return outputMemory.get(index);
        }

        @Override
        public MemorySegment workspace() {
            return workspace;
        }

        @Override
        public long stream() {
            return stream;
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            runtime.detach();
        }
    }

    private static void requireRoom(String role, List<Descriptor> tensors, List<MemorySegment> memory) {
        if (memory.size() != tensors.size()) {
            throw new IllegalArgumentException("It has %d %ss, not %d.".formatted(tensors.size(), role, memory.size()));
        }
        for (int i = 0; i < tensors.size(); i++) {
            if (memory.get(i).byteSize() < tensors.get(i).bytes()) {
                throw new IllegalArgumentException("Its %s %d needs %,d bytes, but has %,d."
                        .formatted(
                                role, i, tensors.get(i).bytes(), memory.get(i).byteSize()));
            }
        }
    }
}
