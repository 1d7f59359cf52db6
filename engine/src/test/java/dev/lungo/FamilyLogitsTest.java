package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cpu.Isa;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.testing.Distributions;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Logits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every family's tiny model against the logits that {@code transformers} gives. */
class FamilyLogitsTest {
    static Stream<String> isas() {
        return Stream.of(Isa.values()).filter(isa -> isa.obstacle() == null).map(Isa::label);
    }

    static Stream<Arguments> models() throws IOException {
        try (Stream<Path> first = Files.list(Fixtures.path("models"));
                Stream<Path> further = Files.list(Fixtures.path("families"))) {
            List<String> names = Stream.concat(first, further)
                    .map(folder -> folder.getParent().getFileName() + "/" + folder.getFileName())
                    .filter(name -> !name.endsWith("mixed-types"))
                    .sorted()
                    .toList();
            assertThat(names)
                    .contains(
                            "models/llama",
                            "models/gpt2",
                            "families/qwen3.5-moe",
                            "families/gemma4",
                            "families/gpt-oss");
            return names.stream()
                    .flatMap(name -> Stream.of("", "/model.gguf")
                            .filter(file -> Files.exists(Fixtures.path(name + file)))
                            .flatMap(file -> isas().map(isa -> Arguments.of(name, file, isa))));
        }
    }

    @ParameterizedTest
    @MethodSource("models")
    void logitsMatchTheReferenceAtEveryPosition(String name, String file, String isa) throws IOException {
        LoadOptions.Builder options = LoadOptions.builder().isa(isa).kvType("f32");
        // Phi-3 takes its long factors only for a context beyond its original one.
        float[][] actual = logits(name + file, name, name.endsWith("phi3-long") ? options.context(64) : options);

        // Products over MXFP4 round their inputs to 8 bits.
        assertThat(Distributions.meanKl(Fixtures.matrix(name + "/logits.npy"), actual))
                .isLessThan(name.endsWith("mxfp4") ? 6e-3 : 1e-5);
    }

    @ParameterizedTest
    @MethodSource("isas")
    void aFileThatMixesEveryWeightTypeMatchesItsDequantisedWeights(String isa) throws IOException {
        float[][] actual = logits(
                "models/mixed-types/model.gguf",
                "models/mixed-types",
                LoadOptions.builder().isa(isa));
        assertThat(Distributions.meanKl(Fixtures.matrix("models/mixed-types/logits.npy"), actual))
                .isLessThan(6e-3);
    }

    @ParameterizedTest
    @CsvSource({
        "loading/split/model-00001-of-00003.gguf, models/llama-tied/model.gguf",
        "loading/duplicate-head/model.gguf, models/llama-tied/model.gguf",
        "loading/duplicate-head, models/llama-tied",
        "loading/sharded, models/llama-tied"
    })
    void theWayWeightsAreStoredDoesNotChangeTheLogits(String variant, String plain) {
        assertThat(logits(variant, "models/llama-tied", LoadOptions.builder()))
                .isDeepEqualTo(logits(plain, "models/llama-tied", LoadOptions.builder()));
    }

    @Test
    void anAddedRopeScalingKeepsTheBaseThatRopeParametersState(@TempDir Path folder) throws IOException {
        Path config = Fixtures.copy("models/qwen3", folder).resolve("config.json");
        Files.writeString(
                config,
                Files.readString(config)
                        .replaceFirst("\\{", "{\"rope_scaling\": {\"rope_type\": \"linear\", \"factor\": 1.0},"));
        float[][] actual =
                logits(folder.toString(), "models/qwen3", LoadOptions.builder().kvType("f32"));
        assertThat(Distributions.meanKl(Fixtures.matrix("models/qwen3/logits.npy"), actual))
                .isLessThan(1e-5);
    }

    @Test
    void anUntiedModelWithoutAHeadIsRefusedByName() {
        assertThatThrownBy(() -> Lungo.load(Fixtures.path("loading/untied-without-head")))
                .isInstanceOf(LungoException.class)
                .hasMessageContaining("lm_head.weight");
    }

    @Test
    void quantisingAtLoadCostsMoreAccuracyTheFewerBitsItKeeps() throws IOException {
        float[][] reference = Fixtures.matrix("models/llama/logits.npy");
        double eightBits = Distributions.meanKl(
                reference,
                logits("models/llama", "models/llama", LoadOptions.builder().quantize("q8_0")));
        double fourBits = Distributions.meanKl(
                reference,
                logits("models/llama", "models/llama", LoadOptions.builder().quantize("q4_0")));
        assertThat(eightBits).isBetween(1e-6, 6e-3);
        assertThat(fourBits).isFinite().isGreaterThan(10 * eightBits);
    }

    @Test
    void logProbabilitiesAreThoseOfTheReference() throws IOException {
        int[] tokens = Fixtures.tokens("models/qwen3");
        float[][] reference = Fixtures.matrix("models/qwen3/logits.npy");
        double[] expected = IntStream.range(1, tokens.length)
                .mapToDouble(i -> Distributions.logSoftmax(reference[i - 1])[tokens[i]])
                .toArray();
        try (Model model = Lungo.load(
                Fixtures.path("models/qwen3"),
                LoadOptions.builder().kvType("f32").build())) {
            assertThat(model.logProbabilities(tokens))
                    .containsExactly(expected, org.assertj.core.data.Offset.offset(1e-3));
        }
    }

    private static float[][] logits(String model, String tokensOf, LoadOptions.Builder options) {
        try (LoadedModel loaded = Fixtures.load(model, options, Diagnostics.NONE)) {
            return Logits.of(loaded, Fixtures.tokens(tokensOf));
        }
    }
}
