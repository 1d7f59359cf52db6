package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.Lungo;
import dev.lungo.Model;
import dev.lungo.testing.Npy;
import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tiny embedders and rerankers against {@code sentence-transformers}, with texts of several lengths in one step. */
class RetrievalTest {
    @TempDir
    Path folder;

    /** An F16 cache takes the kernel with matrix instructions, which rounds queries, keys, values and weights to 11 bits. */
    @ParameterizedTest
    @CsvSource({
        "bert-embedder, f32, 1e-5",
        "bert-embedder, f16, 2e-3",
        "xlm-roberta-embedder, f16, 2e-3",
        "qwen3-embedder, f32, 1e-5",
        "bert-reranker, f32, 1e-5",
        "xlm-roberta-reranker, f32, 1e-5"
    })
    void resultsMatchTheReference(String name, String cache, float tolerance) throws IOException {
        Path fixtures = TinyModels.FOLDER.resolveSibling("retrieval");
        Map<?, ?> given = (Map<?, ?>) Json.read(fixtures.resolve("texts.json"));
        List<String> texts = ((List<?>) given.get("texts"))
                .stream().limit(6).map(String.class::cast).toList();
        List<float[]> stored = List.of(Npy.matrix(fixtures.resolve(name + "/expected.npy")));

        try (Model model = Lungo.load(
                fixtures.resolve(name), TinyModels.options(folder).kvType(cache).build())) {
            List<float[]> rows = name.endsWith("embedder")
                    ? model.embed(texts).vectors()
                    : model.rerank((String) given.get("query"), texts).scores().stream()
                            .map(score -> new float[] {score.floatValue()})
                            .toList();

            assertThat(rows)
                    .zipSatisfy(
                            stored.subList(0, texts.size()),
                            (row, expected) -> assertThat(row).containsExactly(expected, within(tolerance)));
        }
    }
}
