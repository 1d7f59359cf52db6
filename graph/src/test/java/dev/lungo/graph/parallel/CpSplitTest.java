package dev.lungo.graph.parallel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.graph.plugin.Extent;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.InputProfile;
import dev.lungo.graph.plugin.PluginBuilder;
import dev.lungo.graph.plugin.PluginContext;
import dev.lungo.graph.plugin.PluginCreator;
import dev.lungo.graph.plugin.PluginException;
import dev.lungo.graph.plugin.PluginOp;
import dev.lungo.graph.plugin.PluginRegistry;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CpSplitTest {
    private static final PluginRegistry REGISTRY = PluginRegistry.discover(CpSplitTest.class.getClassLoader());
    private static final int GUARD = 0x5a5a5a5a;

    private record Share(int[] ids, int[] join) {}

    private static FieldValues fields(int size, int rank) {
        return FieldValues.none().withInts("cp_size", size).withInts("cp_rank", rank);
    }

    private static PluginOp build(FieldValues fields, Extent... inputs) {
        try (Plans plans = Plans.inMemory(PlanOptions.defaults())) {
            return new PluginBuilder(plans)
                    .build(
                            REGISTRY.create(CpSplitCreator.ID, fields, PluginCreator.Phase.BUILD),
                            Stream.of(inputs)
                                    .map(extent -> InputProfile.of(DataType.INT32, extent, extent, extent))
                                    .toList());
        }
    }

    /** Each segment ends where its tensor does, so a stray access throws. The op has been through its serialised form. */
    private static Share split(int size, int rank, int layout, int[]... inputs) {
        Extent[] extents =
                Stream.of(inputs).map(input -> Extent.of(input.length)).toArray(Extent[]::new);
        try (PluginContext context = REGISTRY.load(build(fields(size, rank).withInts("layout", layout), extents)
                        .serialise())
                .newContext()) {
            context.setInputs(List.of(extents));
            List<int[]> outputs = context.outputs().stream()
                    .map(output -> IntStream.generate(() -> GUARD)
                            .limit(output.bytes() / 4)
                            .toArray())
                    .toList();
            List<MemorySegment> memory =
                    outputs.stream().map(MemorySegment::ofArray).toList();
            context.enqueue(Stream.of(inputs).map(MemorySegment::ofArray).toList(), memory, MemorySegment.NULL, 0);
            return new Share(
                    Arrays.copyOf(
                            outputs.getFirst(),
                            context.outputShape(0, memory).getFirst().intValue()),
                    outputs.getLast());
        }
    }

    private static int[] numbers(String text) {
        return text.isBlank()
                ? new int[0]
                : Stream.of(text.strip().split(" +"))
                        .mapToInt(Integer::parseInt)
                        .toArray();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | 10 11 12 13 14 20 21 22 23 30 40 50 | 0 0 1 1 1 | 5 4 9 9 9 | 10 11 12 20 21 30 40, 13 14 0 22 23 50 0 | 0 1 2 7 8 3 4 10 11 5 6 12
            0 | 10 11 12 13 14 | 0 | 5 | 10 11, 12 13, 14 0, 0 0 | 0 1 2 3 4
            0 | 10 11 20 21 22 23 24 25 30 | 0 0 1 | 2 6 0 | 10 20 21 30, 11 22 23 0, 0 24 25 0, 0 0 0 0 | 0 4 1 2 5 6 9 10 3
            1 | 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 | 0 | 16 | 0 1 14 15, 2 3 12 13, 4 5 10 11, 6 7 8 9 | 0 1 4 5 8 9 12 13 14 15 10 11 6 7 2 3
            """)
    void workedExamples(int layout, String ids, String types, String lengths, String shares, String join) {
        String[] expected = shares.split(",", -1);
        for (int rank = 0; rank < expected.length; rank++) {
            Share share = split(expected.length, rank, layout, numbers(ids), numbers(types), numbers(lengths));
            assertThat(share.ids).containsExactly(numbers(expected[rank]));
            assertThat(share.join).containsExactly(numbers(join));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void joiningTheSharesGivesTheInputBackAndAllElseIsPadding(int layout) {
        Random random = new Random(layout);
        for (int size = 1; size <= 8; size++) {
            for (int length = 0; length <= 64; length++) {
                assertRestores(size, layout, new int[] {0}, new int[] {length});
            }
            for (int batch = 0; batch < 30; batch++) {
                int contexts = random.nextInt(4);
                int[] types = IntStream.range(0, contexts + random.nextInt(5))
                        .map(i -> i < contexts ? 0 : 1)
                        .toArray();
                assertRestores(
                        size,
                        layout,
                        types,
                        Arrays.stream(types)
                                .map(type -> random.nextInt(type == 0 ? 40 : 4))
                                .toArray());
            }
        }
    }

    private static void assertRestores(int size, int layout, int[] types, int[] counts) {
        int[] ids = IntStream.rangeClosed(1, Arrays.stream(counts).sum()).toArray();
        List<Share> shares = IntStream.range(0, size)
                .mapToObj(rank -> split(size, rank, layout, ids, types, counts, counts))
                .toList();
        int[] all =
                shares.stream().flatMapToInt(share -> Arrays.stream(share.ids)).toArray();
        for (Share share : shares) {
            assertThat(share.ids).hasSize(all.length / size);
            assertThat(Arrays.stream(share.join).map(row -> all[row]).toArray()).isEqualTo(ids);
        }
        assertThat(Arrays.stream(all).filter(id -> id != 0).count()).isEqualTo(ids.length);
    }

    @ParameterizedTest
    @CsvSource({
        "1 0, 1 2, must come first",
        "0 2, 2 1, type 2",
        "0 0, 4 -1, negative",
        "0 1, 3 1, 4 tokens in all",
        "0, 1 2, one length"
    })
    void requestsThatMakeNoSenseAreRefused(String types, String lengths, String words) {
        assertThatThrownBy(() -> split(2, 0, 0, new int[3], numbers(types), numbers(lengths)))
                .isInstanceOf(PluginException.class)
                .hasMessageContainingAll("CpSplit", words);
    }

    @Test
    void aBadFieldOrShapeIsNamed() {
        Map.of(
                        FieldValues.none().withInts("cp_rank", 0), "cp_size is missing",
                        fields(0, 0), "cp_size must be",
                        fields(2, 2), "cp_rank must be 0 to 1",
                        fields(2, 0).withInts("cp_sise", 2), "no field cp_sise",
                        fields(2, 0).withLongs("cp_size", 2), "cp_size takes 1 INT32",
                        fields(2, 0).withInts("cp_rank", 0, 1), "cp_rank takes 1",
                        fields(2, 0).withInts("layout", 2), "layout must be")
                .forEach((values, words) -> assertThatThrownBy(() -> build(values))
                        .isInstanceOf(PluginException.class)
                        .hasMessageContaining(words));
        assertThatThrownBy(() -> build(fields(2, 0), Extent.of(2, 2), Extent.of(1), Extent.of(1)))
                .hasMessageContaining("one dimension");
    }
}
