package dev.lungo.langchain4j;

import dev.langchain4j.data.segment.TextSegment;
import dev.lungo.testing.Npy;
import java.io.IOException;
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
        return List.of(Npy.matrix(EMBEDDER.resolve("expected.npy")));
    }

    /** The file has one more, for another query. */
    static List<Double> scores() throws IOException {
        return Stream.of(Npy.matrix(RERANKER.resolve("expected.npy")))
                .limit(TEXTS.size())
                .map(row -> (double) row[0])
                .toList();
    }
}
