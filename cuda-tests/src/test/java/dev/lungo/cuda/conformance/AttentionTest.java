package dev.lungo.cuda.conformance;

import static dev.lungo.cuda.conformance.AttentionCase.checkEveryPlan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cuda.conformance.AttentionCase.Chunk;
import dev.lungo.graph.backend.KvType;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttentionTest {
    /** Prompt chunks that start and end within pages, and decodes at the ends of a page and of a tile. */
    private static final Chunk[] MIXED = {
        new Chunk(45, 37), new Chunk(0, 5), new Chunk(0, 1), new Chunk(31, 1), new Chunk(64, 1), new Chunk(127, 1)
    };

    @ParameterizedTest
    @CsvSource({
        "F16, 16, 3, 1", "F16, 24, 2, 3", "F16, 64, 2, 3", "F16, 80, 1, 4", "F16, 128, 2, 4", "F16, 256, 1, 3",
        "Q8_0, 16, 2, 4", "Q8_0, 24, 1, 3", "Q8_0, 64, 2, 1", "Q8_0, 80, 2, 3", "Q8_0, 128, 1, 4", "Q8_0, 256, 2, 1",
        "F32, 16, 2, 3", "F32, 24, 3, 1", "F32, 80, 1, 4", "F32, 256, 1, 3"
    })
    void everyPlanAttendsInAMixedStep(KvType cache, int headSize, int kvHeads, int group) {
        assertThat(checkEveryPlan(Layer.of(cache, headSize, kvHeads, group), MIXED))
                .isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({"F16, 128, 0", "F16, 128, 32", "F16, 64, 511", "F16, 16, 1100", "Q8_0, 64, 512", "F32, 16, 300"})
    void everyPlanDecodesAtDepth(KvType cache, int headSize, int past) {
        List<String> tags = checkEveryPlan(Layer.of(cache, headSize, 1, 4), new Chunk(past, 1));
        assertThat(tags)
                .anyMatch(tag -> cache == KvType.F32 ? tag.equals("plain") : tag.matches("tiles.*-s([2-9]|\\d\\d)"));
    }

    @ParameterizedTest
    @CsvSource({"F16, 128, 0, 70", "F16, 128, 45, 100", "F16, 16, 500, 30", "Q8_0, 64, 45, 100"})
    void everyPlanReadsALonePrompt(KvType cache, int headSize, int past, int count) {
        checkEveryPlan(Layer.of(cache, headSize, 2, 3), new Chunk(past, count));
    }

    @ParameterizedTest
    @CsvSource({"F16, 1", "F16, 5", "F16, 32", "F16, 33", "F16, 64", "F16, 100", "Q8_0, 40", "F32, 1", "F32, 40"})
    void aWindowHidesEarlierKeys(KvType cache, int window) {
        Layer layer = Layer.of(cache, 16, 2, 3).withWindow(window);
        checkEveryPlan(layer, MIXED);
        checkEveryPlan(layer, new Chunk(70, 150));
        checkEveryPlan(layer, new Chunk(290, 1));
    }
}
