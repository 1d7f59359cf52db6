package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.testing.Fixtures;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Drafts change no reply of a tiny model. */
class SpeculationTest {
    /** Free pages hold NaN, and the cache holds one context, so a crowd forces preemption. */
    private static final Diagnostics POISON = new Diagnostics(false, false, true);

    /** Negative penalties make a model with random weights repeat itself, so that some drafts are right. */
    private static final List<UnaryOperator<GenerationOptions.Builder>> SETTINGS = List.of(
            options -> options.frequencyPenalty(-2).presencePenalty(-2),
            options -> options.temperature(0),
            options -> options.temperature(0.3).topK(2),
            options -> options.temperature(1).topP(0.8).frequencyPenalty(-0.5),
            options -> options.temperature(2).minP(0.2).repetitionPenalty(0.3),
            options -> options.temperature(1).presencePenalty(-2).stop("e"),
            options -> options.repetitionPenalty(1.2).frequencyPenalty(0.1));

    @ParameterizedTest
    @CsvSource({
        "mixed-types/model.gguf, f16",
        "mixed-types/model.gguf, q8_0",
        "llama, f32",
        "mistral, f16",
        "qwen3, f16",
        "gpt2, f16"
    })
    void repliesAreTheSameWithAndWithoutAloneOrInACrowd(String name, String kvType) {
        int drafted = 0;
        int accepted = 0;
        try (LoadedModel model = Fixtures.load(
                "models/" + name, LoadOptions.builder().context(128).kvType(kvType), POISON)) {
            for (int seed = 0; seed < 3 * SETTINGS.size(); seed++) {
                int period = 2 + seed;
                int[] prompt = IntStream.range(0, 30).map(i -> 40 + i % period).toArray();
                GenerationOptions.Builder options = SETTINGS.get(seed % SETTINGS.size())
                        .apply(GenerationOptions.builder().seed(seed));
                GenerationOptions byDefault = options.build();
                Generation.Result plain = Generation.start(
                                model, prompt, options.speculation(false).build())
                        .await();
                assertThat(plain.ending().drafted()).isZero();
                List<Generation> together = IntStream.range(0, 1 + seed % 3)
                        .mapToObj(_ -> Generation.start(model, prompt, byDefault))
                        .toList();
                for (Generation generation : together) {
                    Generation.Result result = generation.await();
                    assertThat(result.tokens()).as("seed %d", seed).isEqualTo(plain.tokens());
                    assertThat(result.text()).as("seed %d", seed).isEqualTo(plain.text());
                    assertThat(result.reason()).as("seed %d", seed).isEqualTo(plain.reason());
                    drafted += result.ending().drafted();
                    accepted += result.ending().accepted();
                }
            }
        }
        assertThat(accepted).isPositive().isLessThan(drafted);
    }
}
