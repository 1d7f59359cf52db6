package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Logits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A request's logits depend on its tokens alone. */
class SameBitsTest {
    private static final Diagnostics POISON = new Diagnostics(false, false, true);

    static Stream<Arguments> tinyModels() {
        return Stream.of("models/mixed-types/model.gguf", "models/mistral", "models/qwen3", "models/gpt2")
                .flatMap(name -> FamilyLogitsTest.isas().map(isa -> Arguments.of(name, isa)));
    }

    @ParameterizedTest
    @MethodSource("tinyModels")
    void aTinyModelGivesTheSameBitsHoweverItIsRun(String name, String isa) {
        // Past the first segment of attention. With poison the cache holds one context, so the crowd forces preemption.
        int[] tokens = new SplittableRandom(1).ints(470, 0, 300).toArray();
        String model = Fixtures.path(name).toString();
        assertSameBits(model, () -> LoadOptions.builder().isa(isa), tokens);
        assertSurvivesExecutorModes(model, () -> LoadOptions.builder().isa(isa), tokens);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "qwen3.5",
                "qwen3.5-moe/model.gguf",
                "gemma3",
                "gemma4",
                "gemma4-moe",
                "mixtral",
                "gpt-oss-mxfp4",
                "granite"
            })
    void everyFamilyGivesTheSameBitsHoweverItIsRun(String name) {
        aTinyModelGivesTheSameBitsHoweverItIsRun(
                "families/" + name, FamilyLogitsTest.isas().findFirst().orElseThrow());
    }

    @Test
    void anExpertWithMoreTokensThanAWaveHoldsGivesTheSameBits(@TempDir Path folder) throws IOException {
        Path config = Fixtures.copy("families/mixtral", folder).resolve("config.json");
        Files.writeString(config, Files.readString(config).replace(": 512", ": 2048"));
        int[] tokens = new SplittableRandom(1).ints(2000, 0, 300).toArray();

        assertThat(alone(folder.toString(), LoadOptions.builder().stepTokens(2000), Diagnostics.NONE, tokens))
                .isEqualTo(alone(folder.toString(), LoadOptions.builder().stepTokens(50), Diagnostics.NONE, tokens));
    }

    @Test
    void aRealModelGivesTheSameBits() {
        assertSameBits(Fixtures.SMOLLM2, () -> LoadOptions.builder().context(1024), Arrays.copyOf(longProse(), 470));
    }

    @Test
    @Tag("long")
    void aRealModelGivesTheSameBitsOver4100Tokens() {
        assertSameBits(Fixtures.SMOLLM2, () -> LoadOptions.builder().context(4608), longProse());
    }

    @Test
    @Tag("long")
    void aQuantisedRealModelGivesTheSameBitsOver4100Tokens() {
        assertSameBits(
                Fixtures.SMOLLM2, () -> LoadOptions.builder().context(4608).quantize("q8_0"), longProse());
    }

    @Test
    void aRealModelSurvivesTheExecutorsShuffleAndCheckingModes() {
        assertSurvivesExecutorModes(
                Fixtures.SMOLLM2, () -> LoadOptions.builder().context(512), Arrays.copyOf(longProse(), 300));
    }

    @Test
    void decodingGivesTheTokensThatAPrefillPredicts() {
        // A prefill drops unsampled rows early and tiles its attention; a decode step does neither.
        try (LoadedModel model = LoadedModel.load(Fixtures.SMOLLM2, LoadOptions.defaults(), Diagnostics.NONE)) {
            int[] prompt = Arrays.copyOf(longProse(), 250);
            int[] reply = Generation.start(
                            model,
                            prompt,
                            GenerationOptions.builder().maxTokens(20).build())
                    .await()
                    .tokens();
            float[][] logits = Logits.of(
                    model,
                    IntStream.concat(IntStream.of(prompt), IntStream.of(reply)).toArray());
            assertThat(reply).hasSize(20);
            for (int i = 0; i < reply.length; i++) {
                float[] row = logits[prompt.length - 1 + i];
                float chosen = row[reply[i]];
                assertThat(IntStream.range(0, row.length).filter(token -> row[token] > chosen))
                        .isEmpty();
            }
        }
    }

    private static void assertSameBits(String model, Supplier<LoadOptions.Builder> options, int[] tokens) {
        long[] expected = alone(model, options.get().threads(2).stepTokens(512), Diagnostics.NONE, tokens);
        assertThat(Arrays.stream(expected).distinct().count()).isGreaterThan(tokens.length * 9L / 10);
        assertThat(alone(model, options.get().threads(1), Diagnostics.NONE, tokens))
                .as("one thread")
                .isEqualTo(expected);
        assertThat(alone(model, options.get().threads(2).stepTokens(1), POISON, tokens))
                .as("steps of 1, NaN in free pages")
                .isEqualTo(expected);
        assertThat(alone(model, options.get().threads(2).stepTokens(7), POISON, tokens))
                .as("steps of 7, NaN in free pages")
                .isEqualTo(expected);
        try (LoadedModel loaded =
                LoadedModel.load(model, options.get().stepTokens(200).build(), POISON)) {
            assertThat(Logits.checksumsInACrowd(loaded, tokens))
                    .as("among seven others")
                    .isEqualTo(expected);
        }
    }

    private static void assertSurvivesExecutorModes(String model, Supplier<LoadOptions.Builder> options, int[] tokens) {
        long[] expected = alone(model, options.get(), Diagnostics.NONE, tokens);
        assertThat(alone(model, options.get().stepTokens(37), new Diagnostics(false, true, true), tokens))
                .as("shuffled")
                .isEqualTo(expected);
        assertThat(alone(model, options.get().stepTokens(37), new Diagnostics(true, false, true), tokens))
                .as("checked")
                .isEqualTo(expected);
    }

    private static long[] alone(String model, LoadOptions.Builder options, Diagnostics diagnostics, int[] tokens) {
        try (LoadedModel loaded = LoadedModel.load(model, options.build(), diagnostics)) {
            return Logits.checksums(loaded, tokens);
        }
    }

    /** The prose again and again, from a different place each time. */
    private static int[] longProse() {
        int[] prose = Fixtures.tokens("real/smollm2-135m");
        return IntStream.range(0, 4100)
                .map(i -> prose[(i + 37 * (i / 300)) % prose.length])
                .toArray();
    }
}
