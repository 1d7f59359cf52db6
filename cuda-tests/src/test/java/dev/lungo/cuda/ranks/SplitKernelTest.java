package dev.lungo.cuda.ranks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cuda.testing.Rig;
import dev.lungo.graph.parallel.CpSplitCreator;
import dev.lungo.graph.plugin.Extent;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.InputProfile;
import dev.lungo.graph.plugin.PluginBuilder;
import dev.lungo.graph.plugin.PluginContext;
import dev.lungo.graph.plugin.PluginCreator;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The CpSplit plugin on a stream, against its form on the host, which is held to the worked examples. */
class SplitKernelTest {
    private static final int UNWRITTEN = -7;

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void itWritesWhatTheHostWritesAndNothingElse(int layout) {
        Random random = new Random(layout);
        try (Rig rig = new Rig();
                Plans plans = Plans.inMemory(PlanOptions.defaults())) {
            PluginBuilder builder = new PluginBuilder(plans);
            CpSplitCreator onGpu = new CpSplitCreator(new SplitKernel(rig.kernels, rig.stream));
            for (int trial = 0; trial < 120; trial++) {
                int size = 1 + trial % 8;
                int contexts = 1 + random.nextInt(3);
                int[] types = IntStream.range(0, contexts + random.nextInt(4))
                        .map(i -> i < contexts ? 0 : 1)
                        .toArray();
                int[] counts = Arrays.stream(types)
                        .map(type -> type == 0 ? random.nextInt(1, random.nextBoolean() ? 8 : 600) : random.nextInt(3))
                        .toArray();
                int[] ids =
                        IntStream.rangeClosed(1, Arrays.stream(counts).sum()).toArray();
                FieldValues fields = FieldValues.none()
                        .withInts("cp_size", size)
                        .withInts("cp_rank", random.nextInt(size))
                        .withInts("layout", layout);
                List<Extent> extents = Stream.of(ids, types, counts, counts)
                        .map(input -> Extent.of(input.length))
                        .toList();
                List<MemorySegment> inputs = Stream.of(ids, types, counts, counts)
                        .map(MemorySegment::ofArray)
                        .collect(Collectors.toCollection(ArrayList::new));
                try (PluginContext host = context(builder, new CpSplitCreator(), fields, extents);
                        PluginContext gpu = context(builder, onGpu, fields, extents)) {
                    List<int[]> expected = host.outputs().stream()
                            .map(output -> IntStream.generate(() -> UNWRITTEN)
                                    .limit(output.bytes() / 4)
                                    .toArray())
                            .toList();
                    List<MemorySegment> outputs =
                            expected.stream().map(words -> upload(rig, words)).toList();
                    host.enqueue(
                            inputs,
                            expected.stream().map(MemorySegment::ofArray).toList(),
                            MemorySegment.NULL,
                            0);
                    inputs.set(0, upload(rig, ids));
                    gpu.enqueue(inputs, outputs, MemorySegment.NULL, rig.stream.lend());
                    for (int i = 0; i < outputs.size(); i++) {
                        assertThat(rig.download(outputs.get(i).address(), expected.get(i).length))
                                .as("trial %d, output %d", trial, i)
                                .isEqualTo(expected.get(i));
                    }
                }
            }
        }
    }

    private static PluginContext context(
            PluginBuilder builder, CpSplitCreator creator, FieldValues fields, List<Extent> extents) {
        PluginContext context = builder.build(
                        creator.create(fields, PluginCreator.Phase.BUILD),
                        extents.stream()
                                .map(extent -> InputProfile.of(DataType.INT32, extent, extent, extent))
                                .toList())
                .newContext();
        context.setInputs(extents);
        return context;
    }

    private static MemorySegment upload(Rig rig, int[] words) {
        return MemorySegment.ofAddress(rig.upload(words)).reinterpret(4L * words.length);
    }
}
