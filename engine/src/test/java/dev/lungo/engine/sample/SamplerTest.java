package dev.lungo.engine.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.GenerationOptions;
import dev.lungo.models.SamplingDefaults;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplerTest {
    private static final double[] PROBABILITIES = {0.05, 0.4, 0.1, 0.3, 0.15};
    private static final int DRAWS = 40_000;
    private static final SamplingDefaults UNDECLARED = new SamplingDefaults(null, null, null, null, null, null);

    /** Each row's shares are worked out by hand from the probabilities above. */
    @ParameterizedTest
    @CsvSource({
        "1,   0, 1,    0,    5 40 10 30 15",
        "0.5, 0, 1,    0,    25 1600 100 900 225",
        "1,   2, 1,    0,    0 4 0 3 0",
        "1,   9, 1,    0,    5 40 10 30 15",
        "1,   0, 0.71, 0,    0 40 0 30 15",
        "1,   0, 0.69, 0,    0 4 0 3 0",
        "1,   0, 0,    0,    0 1 0 0 0",
        "1,   0, 1,    0.3,  0 40 0 30 15",
        "1,   3, 0.8,  0,    0 4 0 3 0",
        "1,   0, 0.9,  0.5,  0 4 0 3 0",
        "0.5, 0, 0.8,  0,    0 16 0 9 0",
        "0,   0, 1,    0,    0 1 0 0 0",
        "1e-300, 0, 1, 0,    0 1 0 0 0"
    })
    void drawsFollowTheTruncatedDistribution(double temperature, int topK, double topP, double minP, String shares) {
        double[] expected =
                Stream.of(shares.split(" ")).mapToDouble(Double::parseDouble).toArray();
        double total = Arrays.stream(expected).sum();
        Sampler sampler = new Sampler(new Sampling(temperature, topK, topP, minP, 1, 0, 0, 7), new int[0], 5);
        int[] counts = new int[5];
        for (int position = 0; position < DRAWS; position++) {
            counts[sampler.next(logits(), position)]++;
        }
        for (int token = 0; token < 5; token++) {
            double p = expected[token] / total;
            assertThat((double) counts[token]).isCloseTo(p * DRAWS, Offset.offset(5 * Math.sqrt(DRAWS * p * (1 - p))));
        }
    }

    @Test
    void topKKeepsExactlyTheLikeliestOfALargeVocabulary() {
        float[] logits = new float[1000];
        for (int token = 0; token < logits.length; token++) {
            logits[token] = (token * 37 % 1000 - 990) * 1e-3f;
        }
        Sampler sampler = new Sampler(new Sampling(1, 20, 1, 0, 1, 0, 0, 1), new int[0], 1000);
        assertThat(IntStream.range(0, 2000)
                        .map(position -> sampler.next(logits.clone(), position))
                        .distinct())
                .hasSize(20)
                .allMatch(token -> token * 37 % 1000 >= 980);
    }

    @Test
    void aDrawDependsOnSeedAndPositionAlone() {
        IntFunction<List<Integer>> draws = seed -> IntStream.range(0, 50)
                .mapToObj(position -> sampler(
                                GenerationOptions.builder().temperature(1).seed(seed))
                        .next(logits(), position))
                .toList();
        Sampler reused = sampler(GenerationOptions.builder().temperature(1).seed(3));
        assertThat(IntStream.range(0, 50).mapToObj(position -> reused.next(logits(), position)))
                .isEqualTo(draws.apply(3))
                .isNotEqualTo(draws.apply(4));
    }

    @Test
    void repetitionCountsThePromptButPresenceAndFrequencyOnlyTheReply() {
        Penalties penalties = new Penalties(new Sampling(0, 0, 1, 0, 2, 0.5, 0.25, 0), new int[] {0, 1});
        IntStream.of(2, 2, 3).forEach(penalties::add);
        float[] logits = {4, -4, 4, -4, 4};
        penalties.apply(logits);
        assertThat(logits).containsExactly(2, -8, 1, -8.75f, 4);
    }

    @Test
    void aPenaltyMovesTheChoiceOn() {
        Sampler sampler = sampler(GenerationOptions.builder().frequencyPenalty(2));
        assertThat(IntStream.range(0, 4).map(position -> sampler.next(logits(), position)))
                .containsExactly(1, 3, 4, 2);
    }

    @Test
    void theModelsDefaultsFillWhatIsNotAskedFor() {
        SamplingDefaults declared = new SamplingDefaults(true, 0.5f, 20, 0.75f, null, 1.25f);
        assertThat(Sampling.of(GenerationOptions.builder().topK(5).seed(9).build(), declared))
                .isEqualTo(new Sampling(0.5, 5, 0.75, 0, 1.25, 0, 0, 9));
        assertThat(Sampling.of(GenerationOptions.defaults(), UNDECLARED).temperature())
                .isZero();
        assertThat(Sampling.of(GenerationOptions.defaults(), new SamplingDefaults(false, 0.5f, null, null, null, null))
                        .temperature())
                .isZero();
        assertThat(Sampling.of(GenerationOptions.builder().topP(0.9).build(), UNDECLARED)
                        .temperature())
                .isOne();
    }

    @Test
    void anUnusableDefaultIsNamedAndCanBeOverridden() {
        SamplingDefaults declared = new SamplingDefaults(null, null, null, null, null, 0f);
        assertThatThrownBy(() -> Sampling.of(GenerationOptions.defaults(), declared))
                .hasMessageContaining("repeat-penalty");
        assertThat(Sampling.of(GenerationOptions.builder().repetitionPenalty(1).build(), declared)
                        .repetitionPenalty())
                .isOne();
    }

    @Test
    void theExponentialIsAccurate() {
        for (double x = -49.9; x <= 0; x += 0.0137) {
            assertThat(Softmax.exp(x) / Math.exp(x)).isCloseTo(1, Offset.offset(1e-8));
        }
    }

    private static Sampler sampler(GenerationOptions.Builder options) {
        return new Sampler(Sampling.of(options.build(), UNDECLARED), new int[0], 5);
    }

    private static float[] logits() {
        float[] logits = new float[PROBABILITIES.length];
        for (int i = 0; i < logits.length; i++) {
            logits[i] = (float) Math.log(PROBABILITIES[i]) + 2;
        }
        return logits;
    }
}
