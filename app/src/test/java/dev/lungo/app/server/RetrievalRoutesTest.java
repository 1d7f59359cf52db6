package dev.lungo.app.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import dev.lungo.Ranking;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RetrievalRoutesTest {
    private static final Path MODELS = Path.of(System.getProperty("lungo.root"), "fixtures", "retrieval");
    private static final String LONG = "'" + "the sky ".repeat(300) + "'";
    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(
                TestServer.OPEN,
                LoadOptions.builder(),
                MODELS.resolve("bert-embedder"),
                MODELS.resolve("bert-reranker"),
                TestServer.LLAMA);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static TestServer.Answer embed(String members) {
        return server.post("/v1/embeddings", "{" + members + "}");
    }

    private static TestServer.Answer rerank(String members) {
        return server.post("/v1/rerank", "{'model': 'm1', 'query': 'sky', " + members + "}");
    }

    private static float[] floats(JsonNode list) {
        float[] floats = new float[list.size()];
        IntStream.range(0, floats.length)
                .forEach(i -> floats[i] = (float) list.get(i).doubleValue());
        return floats;
    }

    @Test
    void everyFormOfInputAndOutputGivesTheLibrarysVector() {
        try (Model model = Lungo.load(MODELS.resolve("bert-embedder"))) {
            float[] expected = model.embed("the sky");
            JsonNode two = embed("'input': ['air', 'the sky'], 'user': 'u', 'dimensions': null")
                    .json();
            float[] unpacked = new float[32];
            ByteBuffer.wrap(Base64.getDecoder()
                            .decode(embed("'input': 'the sky', 'encoding_format': 'base64'")
                                    .json()
                                    .at("/data/0/embedding")
                                    .stringValue()))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer()
                    .get(unpacked);
            String ids = Arrays.toString(model.tokenize("the sky"));

            assertThat(List.of(
                            floats(two.at("/data/1/embedding")),
                            unpacked,
                            floats(embed("'input': " + ids).json().at("/data/0/embedding")),
                            floats(embed("'input': [" + ids + "]").json().at("/data/0/embedding"))))
                    .containsOnly(expected);
            assertThat(two.at("/data/1/index").intValue()).isEqualTo(1);
            assertThat(two.get("usage")).isEqualTo(TestServer.json("{'prompt_tokens': 7, 'total_tokens': 7}"));
            assertThat(embed("'input': 'sky', 'dimensions': 5").json().at("/data/0/embedding"))
                    .hasSize(5);
        }
    }

    @Test
    void theBestDocumentsComeFirst() {
        try (Model model = Lungo.load(MODELS.resolve("bert-reranker"))) {
            List<String> documents = List.of("air", "the blue sky", "more light");
            Ranking expected = model.rerank("sky", documents);
            JsonNode results = rerank(
                            "'documents': ['air', {'text': 'the blue sky'}, 'more light'], 'top_n': 2, 'return_documents': true")
                    .json()
                    .get("results");

            assertThat(results).zipSatisfy(expected.order().subList(0, 2), (result, index) -> {
                assertThat(result.get("index").intValue()).isEqualTo(index);
                assertThat(result.get("relevance_score").doubleValue())
                        .isEqualTo(expected.scores().get(index));
                assertThat(result.at("/document/text").stringValue()).isEqualTo(documents.get(index));
            });
        }
    }

    @Test
    void aLongTextIsAnErrorUnlessTruncationIsAskedFor() {
        assertThat(embed("'input': " + LONG)
                        .assertError(400, "602 tokens", "384")
                        .get("code")
                        .stringValue())
                .isEqualTo("context_length_exceeded");
        rerank("'documents': [" + LONG + "]").assertError(400, "384");
        assertThat(Stream.of(
                        embed("'truncate': true, 'input': " + LONG),
                        rerank("'truncate_prompt_tokens': -1, 'documents': [" + LONG + "]")))
                .allMatch(answer -> answer.json().at("/usage/total_tokens").intValue() == 384);
    }

    @Test
    void badRequestsAreRefusedByName() {
        embed("'input': []").assertError(400, "input must have 1 to 2,048");
        embed("'input': [" + "'a',".repeat(2048) + "'a']").assertError(400, "2,048");
        embed("'input': ['a', 1]").assertError(400, "input[1]");
        embed("'input': [[]]").assertError(400, "empty");
        embed("'input': [99999]").assertError(400, "99999");
        embed("'input': 'a', 'dimensions': 0").assertError(400, "dimensions");
        embed("'input': 'a', 'encoding_format': 'int8'").assertError(400, "encoding_format");
        embed("'input': 'a', 'normalize': false").assertError(400, "normalize");
        embed("'input': 'a', 'model': 'm2'").assertError(400, "cannot embed");
        rerank("'documents': ['a'], 'instruction': 'x'").assertError(400, "no instruction");
        rerank("'query': '" + "q ".repeat(18_000) + "', 'documents': [" + "'a',".repeat(2000) + "'a']")
                .assertError(400, "too many for so long a query");
        server.chat(TestServer.HI).assertError(400, "is an embedder");
        server.complete("'prompt': 'a'").assertError(400, "is an embedder");
    }

    @Test
    void theServersTimeLimitEndsTheWork() {
        ServerOptions hurried = new ServerOptions(
                "127.0.0.1", 0, Optional.empty(), List.of(), List.of(), Optional.of(Duration.ofMillis(1)), false);
        try (TestServer slow =
                new TestServer(hurried, LoadOptions.builder().isa("scalar"), MODELS.resolve("bert-embedder"))) {
            slow.post("/v1/embeddings", "{'truncate': true, 'input': [" + (LONG + ",").repeat(500) + "'a']}")
                    .assertError(408, "time allowed");
            slow.await(now -> now.running() + now.waiting() == 0);
            assertThat(slow.statistics().steps()).isLessThan(500);
        }
    }

    @Test
    void aClientThatLeavesStopsItsWork() throws IOException {
        String body = TestServer.quoted("{'truncate': true, 'input': [" + (LONG + ",").repeat(2000) + "'a']}");
        try (TestServer slow =
                new TestServer(TestServer.OPEN, LoadOptions.builder().isa("scalar"), MODELS.resolve("bert-embedder"))) {
            try (Socket _ = slow.open("POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
                    .formatted(body.length(), body))) {
                slow.await(now -> now.steps() > 0);
            }
            slow.await(now -> now.running() + now.waiting() + now.usedPages() == 0);
            assertThat(slow.statistics().steps()).isLessThan(1000);
        }
    }
}
