package dev.lungo.graph.plugin;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.plans.Trial;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Runs a plugin's choices at the typical shapes, each on memory of its own, and holds their outputs to a reference's. */
final class PluginTrial implements Trial<PluginOp> {
    /** Of the largest finite output, since tactics may round differently. */
    private static final double TOLERANCE = 1e-2;

    private final PluginOp reference;
    private final List<InputProfile> inputs;
    private final Arena arena = Arena.ofShared();
    private final Map<PluginOp, Instance> instances = new HashMap<>();

    /** Also those that failed before they had their memory. */
    private final List<PluginContext> attached = new ArrayList<>();

    PluginTrial(PluginOp reference, List<InputProfile> inputs) {
        this.reference = reference;
        this.inputs = inputs;
    }

    @Override
    public void run(PluginOp op) {
        instance(op).run();
    }

    @Override
    public boolean check(PluginOp op) {
        Instance right = instance(reference);
        right.run();
        Instance own = instance(op);
        own.run();
        return IntStream.range(0, own.outputs.size()).allMatch(output -> {
            double[] expected = right.values(output);
            double[] actual = own.values(output);
            boolean whole =
                    own.context.outputs().get(output).format().type().name().startsWith("INT");
            double slack = whole
                    ? 0
                    : TOLERANCE
                            * Arrays.stream(expected)
                                    .filter(Double::isFinite)
                                    .map(Math::abs)
                                    .max()
                                    .orElse(0);
            return expected.length == actual.length
                    && IntStream.range(0, actual.length)
                            .allMatch(i -> Double.compare(expected[i], actual[i]) == 0
                                    || Math.abs(expected[i] - actual[i]) <= slack);
        });
    }

    private Instance instance(PluginOp choice) {
        return instances.computeIfAbsent(choice, op -> {
            PluginContext context = op.newContext();
            attached.add(context);
            context.setInputs(inputs.stream().map(input -> input.typical).toList());
            Instance instance = new Instance(
                    context,
                    allocate(context.inputs()),
                    allocate(context.outputs()),
                    arena.allocate(op.workspaceBytes(), 64));
            for (int i = 0; i < inputs.size(); i++) {
                inputs.get(i).sample.accept(context.inputs().get(i), instance.inputs.get(i));
            }
            return instance;
        });
    }

    private List<MemorySegment> allocate(List<Descriptor> tensors) {
        return tensors.stream()
                .map(tensor -> arena.allocate(tensor.bytes(), 64))
                .toList();
    }

    @Override
    public void close() {
        attached.forEach(PluginContext::close);
        arena.close();
    }

    private record Instance(
            PluginContext context, List<MemorySegment> inputs, List<MemorySegment> outputs, MemorySegment workspace) {
        void run() {
            context.enqueue(inputs, outputs, workspace, 0);
        }

        double[] values(int output) {
            Descriptor stored = context.outputs().get(output);
            List<Long> shape = context.outputShape(output, outputs);
            return LongStream.range(0, shape.stream().reduce(1L, Math::multiplyExact))
                    .mapToDouble(index -> {
                        long offset = 0;
                        long stride = stored.format().type().bytes();
                        long rest = index;
                        for (int axis = shape.size() - 1; axis >= 0; axis--) {
                            offset += rest % shape.get(axis) * stride;
                            rest /= shape.get(axis);
                            stride = axis == shape.size() - 1 ? stored.rowStrideBytes() : stride * stored.length(axis);
                        }
                        return read(outputs.get(output), offset, stored.format().type());
                    })
                    .toArray();
        }
    }

    private static double read(MemorySegment memory, long at, DataType type) {
        return switch (type) {
            case FLOAT32 -> memory.get(JAVA_FLOAT, at);
            case FLOAT64 -> memory.get(JAVA_DOUBLE, at);
            case FLOAT16 -> Float.float16ToFloat(memory.get(JAVA_SHORT, at));
            case BFLOAT16 -> Float.intBitsToFloat(memory.get(JAVA_SHORT, at) << 16);
            case INT8 -> memory.get(JAVA_BYTE, at);
            case INT32 -> memory.get(JAVA_INT, at);
            case INT64 -> (double) memory.get(JAVA_LONG, at);
        };
    }
}
