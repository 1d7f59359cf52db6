package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.testing.Distributions;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Logits;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whole models on a q8_0 cache. */
class QuantisedCacheTest {
    private static final Diagnostics POISON = new Diagnostics(false, false, true);

    /**
     * The mean KL by which {@code transformers} moves from its own logits when its keys and values are rounded in the
     * same way. With one bit fewer it moves at least 2.5 times as far, so a margin of a half notices a lost bit.
     * {@code tools/measure_cache_rounding.py} prints both.
     */
    private static final Map<String, Double> COST_OF_ROUNDING =
            Map.of("models/mistral", 1.24e-4, "models/qwen3", 3.16e-4, "models/gpt2", 4.31e-6);

    /** Heads of 16 under a window, of one whole block, and of 8. */
    static Stream<Arguments> tinyModels() {
        return COST_OF_ROUNDING.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .flatMap(model ->
                        FamilyLogitsTest.isas().map(isa -> Arguments.of(model.getKey(), isa, model.getValue())));
    }

    @ParameterizedTest
    @MethodSource("tinyModels")
    void logitsLeaveTheReferenceOnlyByWhatTheRoundingCosts(String name, String isa, double cost) throws IOException {
        try (LoadedModel model = Fixtures.load(name, options(isa), Diagnostics.NONE)) {
            float[][] actual = Logits.of(model, Fixtures.tokens(name));
            assertThat(Distributions.meanKl(Fixtures.matrix(name + "/logits.npy"), actual))
                    .isBetween(cost / 1.5, cost * 1.5);
        }
    }

    @ParameterizedTest
    @MethodSource("tinyModels")
    void bitsAreTheSameHoweverTheModelIsRun(String name, String isa) {
        // Past the first segment of attention. With poison the cache holds one context, so the crowd forces preemption.
        int[] tokens = new SplittableRandom(1).ints(470, 0, 300).toArray();
        long[] expected = alone(name, options(isa).threads(2).stepTokens(512), Diagnostics.NONE, tokens);
        assertThat(Arrays.stream(expected).distinct().count()).isGreaterThan(tokens.length * 9L / 10);
        assertThat(alone(name, options(isa).threads(2).stepTokens(1), POISON, tokens))
                .as("steps of 1, NaN in free pages")
                .isEqualTo(expected);
        assertThat(alone(name, options(isa).threads(1).stepTokens(7), POISON, tokens))
                .as("steps of 7 on one thread, NaN in free pages")
                .isEqualTo(expected);
        try (LoadedModel model = Fixtures.load(name, options(isa).stepTokens(200), POISON)) {
            assertThat(Logits.checksumsInACrowd(model, tokens))
                    .as("among seven others")
                    .isEqualTo(expected);
        }
    }

    private static LoadOptions.Builder options(String isa) {
        return LoadOptions.builder().isa(isa).kvType("q8_0");
    }

    private static long[] alone(String name, LoadOptions.Builder options, Diagnostics diagnostics, int[] tokens) {
        try (LoadedModel model = Fixtures.load(name, options, diagnostics)) {
            return Logits.checksums(model, tokens);
        }
    }
}
