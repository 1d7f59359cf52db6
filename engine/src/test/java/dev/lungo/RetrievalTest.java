package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.retrieval.Retrieval;
import dev.lungo.testing.Fixtures;
import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Embedders and rerankers against {@code sentence-transformers}. */
class RetrievalTest {
    private static final EmbeddingOptions CUT =
            EmbeddingOptions.builder().truncate(true).build();
    private static final RerankOptions CUT_PAIRS =
            RerankOptions.builder().truncate(true).build();

    private static String query;
    private static String longQuery;
    /** The last is beyond every model's limit. */
    private static List<String> texts;

    @BeforeAll
    static void readTexts() throws IOException {
        Map<?, ?> given = (Map<?, ?>) Json.read(Fixtures.path("retrieval/texts.json"));
        query = (String) given.get("query");
        longQuery = (String) given.get("long query");
        texts = ((List<?>) given.get("texts")).stream().map(String.class::cast).toList();
    }

    private static Stream<Arguments> variants(String... names) {
        return Stream.of(names)
                .flatMap(name -> FamilyLogitsTest.isas()
                        .flatMap(
                                isa -> Stream.of(Arguments.of(name, "", isa), Arguments.of(name, "/model.gguf", isa))));
    }

    static Stream<Arguments> embedders() {
        return variants("bert-embedder", "xlm-roberta-embedder", "qwen3-embedder");
    }

    static Stream<Arguments> crossEncoders() {
        return variants("bert-reranker", "xlm-roberta-reranker");
    }

    private static Model load(String name, LoadOptions.Builder options) {
        return Lungo.load(
                Fixtures.path("retrieval/" + name), options.kvType("f32").build());
    }

    private static double dot(float[] a, float[] b) {
        return IntStream.range(0, a.length)
                .mapToDouble(i -> (double) a[i] * b[i])
                .sum();
    }

    private static List<Double> scores(Model model) {
        return Stream.of(
                        model.rerank(query, texts, CUT_PAIRS),
                        model.rerank(longQuery, List.of(texts.getLast()), CUT_PAIRS))
                .flatMap(ranking -> ranking.scores().stream())
                .toList();
    }

    private static void assertScores(List<Double> actual, String reference, double tolerance) throws IOException {
        assertThat(actual.stream().mapToDouble(Double::doubleValue).toArray())
                .containsExactly(
                        Stream.of(Fixtures.matrix("retrieval/" + reference))
                                .mapToDouble(row -> row[0])
                                .toArray(),
                        Offset.offset(tolerance));
    }

    @ParameterizedTest
    @MethodSource("embedders")
    void vectorsMatchTheReference(String name, String file, String isa) throws IOException {
        try (Model model = load(name + file, LoadOptions.builder().isa(isa))) {
            assertThat(model.embed(texts, CUT).vectors())
                    .zipSatisfy(
                            List.of(Fixtures.matrix("retrieval/" + name + "/expected.npy")),
                            (actual, expected) -> assertThat(actual).containsExactly(expected, Offset.offset(1e-5f)));
        }
    }

    @ParameterizedTest
    @MethodSource("crossEncoders")
    void scoresMatchTheReference(String name, String file, String isa) throws IOException {
        try (Model model = load(name + file, LoadOptions.builder().isa(isa))) {
            assertScores(scores(model), name + "/expected.npy", 1e-5);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/model.gguf"})
    void aQwenRerankerGivesTheChanceOfYes(String file) throws IOException {
        try (Model model = load("qwen3-reranker" + file, LoadOptions.builder())) {
            List<String> documents = texts.subList(0, texts.size() - 1);
            Ranking ranking = model.rerank(query, documents);

            assertScores(ranking.scores(), "qwen3-reranker/expected.npy", 1e-5);
            assertThat(ranking.order().stream().map(ranking.scores()::get).toList())
                    .hasSameSizeAs(documents)
                    .isSortedAccordingTo(Comparator.reverseOrder());
            assertThat(model.rerank(
                                    query,
                                    documents,
                                    RerankOptions.builder()
                                            .instruction("Find recipes")
                                            .build())
                            .scores())
                    .isNotEqualTo(ranking.scores());
            assertThat(model.rerank(query, List.of(texts.getLast()), CUT_PAIRS).tokenCount())
                    .isEqualTo(model.contextLength());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sentence-transformers/all-MiniLM-L6-v2",
                "intfloat/e5-small-v2",
                "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
            })
    void aRealEmbedderMatchesInDirectionAndLength(String name) throws IOException {
        try (Model model = Lungo.load(name)) {
            assertThat(model.embed(texts, CUT).vectors())
                    .zipSatisfy(
                            List.of(Fixtures.matrix(
                                    "retrieval/real/" + Path.of(name).getFileName() + ".npy")),
                            (actual, expected) -> {
                                assertThat(dot(actual, expected)
                                                / Math.sqrt(dot(actual, actual) * dot(expected, expected)))
                                        .isGreaterThan(0.9999);
                                assertThat(dot(actual, actual) / dot(expected, expected))
                                        .isBetween(0.999, 1.001);
                            });
        }
    }

    @Test
    void aRealCrossEncoderMatches() throws IOException {
        try (Model model = Lungo.load("cross-encoder/ms-marco-MiniLM-L6-v2")) {
            assertScores(scores(model), "real/ms-marco-MiniLM-L6-v2.npy", 0.02);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"bert-embedder", "qwen3-embedder"})
    void moreTextsThanTheQueueHoldsShareStepsAndKeepTheirBits(String name) {
        List<String> many =
                IntStream.range(0, 700).mapToObj(i -> texts.get(i % 7)).toList();
        try (LoadedModel loaded = Fixtures.load(
                "retrieval/" + name, LoadOptions.builder().maxQueue(0), new Diagnostics(false, true, true))) {
            Model model = new Model(loaded, loaded.text());
            List<float[]> together = model.embed(many).vectors();

            assertThat(loaded.engine().counters().steps).hasValueLessThan(many.size() / 3);
            assertThat(loaded.engine().unfinished()).isZero();
            List<float[]> alone = many.stream().limit(7).map(model::embed).toList();
            IntStream.range(0, many.size())
                    .forEach(i -> assertThat(together.get(i)).isEqualTo(alone.get(i % 7)));
        }
    }

    @Test
    void fewerDimensionsAreCutBeforeTheyAreNormalised() {
        try (Model model = load("bert-embedder", LoadOptions.builder())) {
            float[] start = Arrays.copyOf(model.embed(query), 8);
            float[] cut = model.embed(
                            List.of(query),
                            EmbeddingOptions.builder().dimensions(8).build())
                    .vectors()
                    .getFirst();

            assertThat(dot(cut, cut)).isCloseTo(1, within(1e-6));
            assertThat(dot(cut, start)).isCloseTo(Math.sqrt(dot(start, start)), within(1e-6));
        }
    }

    @Test
    void aTextThatSpellsAControlTokenStaysText() {
        try (Model model = load("bert-embedder", LoadOptions.builder())) {
            assertThat(model.embed("a [SEP] b")).isEqualTo(model.embed("a [ sep ] b"));
        }
    }

    @Test
    void tokensThatAreCutKeepTheirClosingOne() {
        try (LoadedModel model = Fixtures.load("retrieval/qwen3-embedder", LoadOptions.builder(), Diagnostics.NONE)) {
            Retrieval retrieval = new Retrieval(model);
            assertThat(retrieval
                            .embedTokens(List.of(model.text().encode(texts.getLast(), true)), CUT, "")
                            .await()
                            .getFirst())
                    .isEqualTo(retrieval
                            .embed(List.of(texts.getLast()), CUT, "")
                            .await()
                            .getFirst());
        }
    }

    @Test
    void tensorRanksGiveTheSameScores() throws IOException {
        try (Model model = load("bert-reranker", LoadOptions.builder().tensorParallel(2))) {
            assertScores(scores(model), "bert-reranker/expected.npy", 1e-5);
        }
    }

    @Test
    void whatAModelCannotDoIsRefusedWithTheReason() {
        try (Model embedder = load("bert-embedder", LoadOptions.builder());
                Model reranker = load("bert-reranker", LoadOptions.builder());
                Model llama = Lungo.load(Fixtures.path("models/llama"))) {
            assertThatThrownBy(() -> embedder.embed(texts))
                    .isInstanceOf(ContextLengthException.class)
                    .hasMessageContainingAll("Text 8 has", "384 at most", "truncation");
            assertThatThrownBy(() -> reranker.rerank(query, texts)).isInstanceOf(ContextLengthException.class);
            assertThatThrownBy(() -> embedder.embed(
                            List.of(""),
                            EmbeddingOptions.builder().dimensions(33).build()))
                    .hasMessageContaining("have 32");
            assertThatThrownBy(() -> embedder.chat("Hi")).hasMessageContaining("is an embedder");
            assertThatThrownBy(() -> embedder.logProbabilities(new int[] {1, 2}))
                    .hasMessageContaining("is an embedder");
            assertThatThrownBy(() -> embedder.rerank(query, texts)).hasMessageContaining("cannot rerank");
            assertThatThrownBy(() -> reranker.embed(query)).hasMessageContaining("is a reranker");
            assertThatThrownBy(() -> llama.embed(query)).hasMessageContaining("cannot embed");
            assertThatThrownBy(() -> llama.rerank(query, texts)).hasMessageContaining("cannot rerank");
            assertThat(embedder.embed(List.of()).vectors()).isEmpty();
        }
        assertThatThrownBy(() -> load("bert-embedder", LoadOptions.builder().contextParallel(2)))
                .hasMessageContaining("reads each text in one step");
        assertThatThrownBy(() -> load("bert-embedder", LoadOptions.builder().stepTokens(100)))
                .hasMessageContaining("at least its context of 384");
    }
}
