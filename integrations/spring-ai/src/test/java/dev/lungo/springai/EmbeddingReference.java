package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.testing.Npy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A tiny embedder, some texts, and the vectors that {@code sentence-transformers} gives for them. */
final class EmbeddingReference {
    static final Path MODEL = Path.of(System.getProperty("lungo.root"), "fixtures", "retrieval", "bert-embedder");

    /** The last is beyond the model's limit. */
    static final List<String> TEXTS = JsonMapper.shared()
            .readTree(MODEL.resolveSibling("texts.json"))
            .get("texts")
            .valueStream()
            .map(JsonNode::asString)
            .toList();

    static final List<String> SHORT_TEXTS = TEXTS.subList(0, 3);

    private EmbeddingReference() {}

    static float[] vector(int text) throws IOException {
        return Npy.matrix(MODEL.resolve("expected.npy"))[text];
    }

    static void assertVectors(List<float[]> actual, int count) throws IOException {
        assertThat(actual).hasSize(count);
        for (int i = 0; i < count; i++) {
            assertThat(actual.get(i)).containsExactly(vector(i), within(1e-4f));
        }
    }
}
