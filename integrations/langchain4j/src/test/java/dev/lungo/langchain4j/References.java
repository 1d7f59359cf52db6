package dev.lungo.langchain4j;

import dev.langchain4j.data.segment.TextSegment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The tiny retrieval models, some texts, and what {@code sentence-transformers} makes of them. */
final class References {
    private static final Path FOLDER = Path.of(System.getProperty("lungo.root"), "fixtures", "retrieval");
    private static final JsonNode GIVEN = JsonMapper.shared().readTree(FOLDER.resolve("texts.json"));

    static final Path EMBEDDER = FOLDER.resolve("bert-embedder");
    static final Path RERANKER = FOLDER.resolve("bert-reranker");
    static final String QUERY = GIVEN.get("query").stringValue();
    /** The last is beyond both models' limit. */
    static final List<TextSegment> TEXTS = GIVEN.get("texts")
            .valueStream()
            .map(text -> TextSegment.from(text.stringValue()))
            .toList();

    private References() {}

    static List<float[]> vectors() throws IOException {
        FloatBuffer floats = expected(EMBEDDER);
        int width = floats.remaining() / TEXTS.size();
        List<float[]> vectors =
                Stream.generate(() -> new float[width]).limit(TEXTS.size()).toList();
        vectors.forEach(floats::get);
        return vectors;
    }

    static List<Double> scores() throws IOException {
        FloatBuffer floats = expected(RERANKER);
        return Stream.generate(() -> (double) floats.get()).limit(TEXTS.size()).toList();
    }

    /** The values of a float32 array as NumPy saves it: the header's length is at byte 8. */
    private static FloatBuffer expected(Path model) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(model.resolve("expected.npy")))
                .order(ByteOrder.LITTLE_ENDIAN);
        return file.position(10 + file.getShort(8)).asFloatBuffer();
    }
}
