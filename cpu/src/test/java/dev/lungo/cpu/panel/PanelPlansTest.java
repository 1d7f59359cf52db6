package dev.lungo.cpu.panel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cpu.generated.GeneratedKernels;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.cpu.x86.NativeLoader;
import dev.lungo.cpu.x86.Target;
import dev.lungo.graph.weights.ElementType;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which plan comes first, and so runs until a search finds a better one. Nothing is executed. */
class PanelPlansTest {
    @ParameterizedTest
    @EnumSource(names = {"BF16", "Q8_0", "Q4_0", "Q4_K", "Q6_K"})
    void zen4DecodesWithTwoStreamsAndANearPrefetchWhichOtherCoresOnlyTry(ElementType type) {
        PanelPlan zen4 = plans(true, type, 1).getFirst();
        assertThat(zen4.streams()).isEqualTo(2);
        assertThat(zen4.prefetchBytes()).isEqualTo(256);

        List<PanelPlan> others = plans(false, type, 1);
        assertThat(others.getFirst().streams()).isEqualTo(4);
        assertThat(others).contains(zen4);
    }

    @ParameterizedTest
    @CsvSource({"Q8_0, 4", "Q4_K, 2", "Q2_K, 1", "Q3_K, 1"})
    void zen4PrefetchesOneStreamFromAfarWhereThereIsMoreArithmetic(ElementType type, int tokens) {
        PanelPlan plan = plans(true, type, tokens).getFirst();
        assertThat(plan.streams()).isEqualTo(1);
        assertThat(plan.prefetchBytes()).isGreaterThanOrEqualTo(4096);
    }

    private static List<PanelPlan> plans(boolean zen4, ElementType type, int tokens) {
        TestWeight weight = TestWeight.of(type, 1024, 256, TestWeight.Fill.RANDOM, new Random(1));
        try (NativeMemory memory = NativeMemory.sparse();
                GeneratedKernels kernels =
                        new GeneratedKernels(new Target(true, true, true, zen4), new NativeLoader())) {
            return PanelPlans.of((PanelMatrix) kernels.matrix(weight, memory), tokens, 2);
        }
    }
}
