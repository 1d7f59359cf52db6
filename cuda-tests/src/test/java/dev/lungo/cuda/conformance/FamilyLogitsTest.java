package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.engine.Diagnostics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every family's tiny model against the logits that {@code transformers} gives. */
class FamilyLogitsTest {
    @TempDir
    Path folder;

    static Stream<Arguments> models() throws IOException {
        try (Stream<Path> folders = Files.list(TinyModels.FOLDER)) {
            List<String> names = folders.map(path -> path.getFileName().toString())
                    .filter(name -> !name.equals("mixed-types"))
                    .sorted()
                    .toList();
            assertThat(names).contains("llama", "mistral", "qwen2", "qwen3", "gpt2");
            return Stream.concat(
                            names.stream(),
                            Stream.of("phi3", "smollm3", "granite", "gemma3", "gemma4")
                                    .map("../families/"::concat))
                    .flatMap(name -> Stream.of(Arguments.of(name, ""), Arguments.of(name, "/model.gguf")));
        }
    }

    @ParameterizedTest
    @MethodSource("models")
    void logitsMatchTheReferenceAtEveryPosition(String name, String file) throws IOException {
        float[][] actual =
                TinyModels.logits(name + file, TinyModels.options(folder).kvType("f32"), TinyModels.tokens(name));
        assertThat(TinyModels.meanKl(name, actual)).isLessThan(1e-5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mistral", "gpt2"})
    void decodingMatchesTheReferenceToo(String name) throws IOException {
        float[][] actual = TinyModels.logits(
                name, TinyModels.options(folder).kvType("f32").stepTokens(1), TinyModels.tokens(name));
        assertThat(TinyModels.meanKl(name, actual)).isLessThan(1e-5);
    }

    @ParameterizedTest
    @CsvSource({"families/qwen3.5, DeltaRule", "families/mixtral, Experts", "families/gpt-oss, Attend"})
    void anOpWithoutAKernelIsRefusedByName(String name, String op) {
        assertThatThrownBy(() -> TinyModels.load("../" + name, TinyModels.options(folder), Diagnostics.NONE))
                .hasMessageContainingAll("no kernel for", op);
    }

    @Test
    void aFileThatMixesEveryWeightTypeMatchesItsDequantisedWeights() throws IOException {
        // Steps of eight share their kernels with the tests of each type.
        float[][] actual = TinyModels.logits(
                "mixed-types/model.gguf", TinyModels.options(folder).stepTokens(8), TinyModels.tokens("mixed-types"));
        assertThat(TinyModels.meanKl("mixed-types", actual)).isLessThan(6e-3);
    }

    @Test
    void aVirtualThreadCanLoadUseAndCloseAModel() throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            float[][] actual = threads.submit(() -> TinyModels.logits(
                            "qwen3", TinyModels.options(folder).kvType("f32"), TinyModels.tokens("qwen3")))
                    .get();
            assertThat(TinyModels.meanKl("qwen3", actual)).isLessThan(1e-5);
        }
    }
}
