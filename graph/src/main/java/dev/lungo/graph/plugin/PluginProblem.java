package dev.lungo.graph.plugin;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The choice among a plugin's formats and tactics, as the plan cache sees it. The first choice is the reference. */
final class PluginProblem implements Problem<PluginOp> {
    static final String FAMILY = "plugin";

    /** Tactics may round differently. */
    private static final double TOLERANCE = 1e-2;

    private final List<PluginOp> choices;
    private final List<InputProfile> inputs;
    private final List<Extent> typical;
    private final PlanKey key;

    PluginProblem(List<PluginOp> choices, List<InputProfile> inputs, String cacheId) {
        this.choices = choices;
        this.inputs = inputs;
        typical = inputs.stream().map(input -> input.typical).toList();
        String shapes = inputs.stream()
                .map(input -> input.type + " " + input.typical.shape() + input.typical.values())
                .collect(Collectors.joining());
        key = PlanKey.of(
                FAMILY,
                hash(choices.getFirst().id().toString()),
                hash(cacheId),
                hash(shapes),
                hash(choices.stream().map(PluginProblem::tag).toList().toString()));
    }

    @Override
    public PlanKey key() {
        return key;
    }

    @Override
    public List<Candidate<PluginOp>> candidates() {
        return choices.stream()
                .map(op -> new Candidate<PluginOp>(tag(op), op.workspaceBytes(), true, () -> op))
                .toList();
    }

    @Override
    public Trial<PluginOp> openTrial() {
        return new Bench();
    }

    private static String tag(PluginOp op) {
        return op.wiring.formats().stream()
                .map(format -> format.layout().name().substring(0, 1))
                .collect(Collectors.joining("", "tactic" + op.tactic() + ".", ""));
    }

    private static long hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits() >>> 1;
    }

    private record Seat(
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

    private final class Bench implements Trial<PluginOp> {
        private final Arena arena = Arena.ofShared();
        private final Map<PluginOp, Seat> seats = new HashMap<>();

        @Override
        public void run(PluginOp op) {
            seat(op).run();
        }

        @Override
        public boolean check(PluginOp op) {
            Seat reference = seat(choices.getFirst());
            reference.run();
            Seat own = seat(op);
            own.run();
            return IntStream.range(0, own.outputs.size()).allMatch(output -> {
                double[] expected = reference.values(output);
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

        private Seat seat(PluginOp choice) {
            return seats.computeIfAbsent(choice, op -> {
                PluginContext context = op.newContext();
                context.setInputs(typical);
                Seat seat = new Seat(
                        context,
                        allocate(context.inputs()),
                        allocate(context.outputs()),
                        arena.allocate(op.workspaceBytes(), 64));
                for (int i = 0; i < inputs.size(); i++) {
                    inputs.get(i).sample.accept(context.inputs().get(i), seat.inputs.get(i));
                }
                return seat;
            });
        }

        private List<MemorySegment> allocate(List<Descriptor> tensors) {
            return tensors.stream()
                    .map(tensor -> arena.allocate(tensor.bytes(), 64))
                    .toList();
        }

        @Override
        public void close() {
            seats.values().forEach(seat -> seat.context.close());
            arena.close();
        }
    }
}
