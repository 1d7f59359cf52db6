package dev.lungo.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.models.Checkpoint;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Pools;
import dev.lungo.testing.ScriptedProgram;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies from a device that ranks its logits, beside those from one that does not. */
class RankedSamplingTest {
    private static final int MOST_RANKED = 64;
    private static final int FIRST_ORDINARY_TOKEN = 3;
    private static final int[] PROMPT = {5};

    private final ModelText text = text();
    /** As in a model whose embedding has spare rows. */
    private final int width = text.tokenizer().size() + 7;

    private final List<Engine> engines = new ArrayList<>();

    @AfterEach
    void close() {
        engines.forEach(Engine::close);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0, 1, 0",
        "0, 200, 1, 0",
        "1, 1, 1, 0",
        "1, 7, 1, 0",
        "3, 64, 1, 0",
        "0.7, 40, 0.8, 0",
        "1, 50, 1, 0.4"
    })
    void aSeedChoosesTheSameTokensOnEitherPath(double temperature, int topK, double topP, double minP) {
        for (int seed = 0; seed < 5; seed++) {
            GenerationOptions.Builder options = GenerationOptions.builder()
                    .temperature(temperature)
                    .topK(topK)
                    .topP(topP)
                    .minP(minP)
                    .seed(seed);
            ScriptedProgram ranking = program(MOST_RANKED, this::noise);
            assertThat(reply(ranking, PROMPT, options).tokens())
                    .as("seed %d", seed)
                    .hasSize(63)
                    .isEqualTo(reply(program(0, this::noise), PROMPT, options).tokens());
            assertThat(ranking.wholeRowsRead).hasValue(0);
        }
    }

    @Test
    void aSamplerThatNeedsMoreThanTheRankingReadsWholeRows() {
        Stream.of(
                        GenerationOptions.builder().topK(MOST_RANKED + 1),
                        GenerationOptions.builder().topP(0.5),
                        GenerationOptions.builder().repetitionPenalty(1.1),
                        GenerationOptions.builder().topK(5).presencePenalty(-1),
                        GenerationOptions.builder().topK(5).frequencyPenalty(1))
                .forEach(options -> {
                    ScriptedProgram ranking = program(MOST_RANKED, this::noise);
                    assertThat(reply(ranking, PROMPT, options.maxTokens(9)).tokens())
                            .hasSize(9);
                    assertThat(ranking.wholeRowsRead).hasValue(9);
                });
    }

    @ParameterizedTest
    @ValueSource(floats = {Float.NaN, Float.POSITIVE_INFINITY})
    void aLogitThatIsNotFiniteGivesTheSameErrorOnEitherPath(float broken) {
        for (int mostRanked : new int[] {0, MOST_RANKED}) {
            for (double temperature : new double[] {0, 1}) {
                ScriptedProgram program = program(mostRanked, (_, logits) -> logits[100] = broken);
                assertThatThrownBy(() -> reply(
                                program,
                                PROMPT,
                                GenerationOptions.builder()
                                        .temperature(temperature)
                                        .topK(5)))
                        .isInstanceOf(LungoException.class)
                        .hasMessageStartingWith("The model's logits are not finite");
            }
        }
    }

    @Test
    void eachRowOfADraftIsRankedOnItsOwn() {
        int[] cycle = IntStream.range(0, 64).map(i -> 50 + i % 18).toArray();
        ScriptedProgram ranking = program(MOST_RANKED, (history, logits) -> logits[cycle[history.size()]] = 100);
        Generation.Result result = reply(
                ranking, Arrays.copyOf(cycle, 36), GenerationOptions.builder().topK(5));
        assertThat(result.tokens()).isEqualTo(Arrays.copyOfRange(cycle, 36, 64));
        assertThat(result.ending().accepted()).isGreaterThan(2);
        assertThat(ranking.wholeRowsRead).hasValue(0);
    }

    /** Many ties, and zeros of both signs at the top. No end token can win, and the spare rows would if they counted. */
    private void noise(List<Integer> history, float[] logits) {
        SplittableRandom random = new SplittableRandom(history.hashCode());
        for (int token = 0; token < logits.length; token++) {
            int steps = random.nextInt(60);
            logits[token] = steps == 0 && random.nextBoolean() ? 0 : steps * -0.25f;
        }
        Arrays.fill(logits, 0, FIRST_ORDINARY_TOKEN, Float.NEGATIVE_INFINITY);
        Arrays.fill(logits, text.tokenizer().size(), width, 100);
    }

    private ScriptedProgram program(int mostRanked, BiConsumer<List<Integer>, float[]> script) {
        return new ScriptedProgram(new StepLimits(16, 4, 64, 2), width, mostRanked, script);
    }

    private Generation.Result reply(ScriptedProgram program, int[] prompt, GenerationOptions.Builder options) {
        engines.add(new Engine(program, Pools.of(2, true, program::poison), width, width, false, 0));
        return Generation.start(engines.getLast(), text, text.completion(prompt, options.build()), options.build())
                .await();
    }

    private static ModelText text() {
        try (Checkpoint checkpoint = Checkpoint.open(Fixtures.path("models/llama"))) {
            return new ModelText(checkpoint, LoadOptions.defaults());
        }
    }
}
