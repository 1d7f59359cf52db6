package dev.lungo.langchain4j;

import static dev.lungo.langchain4j.References.QUERY;
import static dev.lungo.langchain4j.References.TEXTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.langchain4j.data.document.Document;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.LangChain4jException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.langchain4j.model.embedding.listener.EmbeddingModelResponseContext;
import dev.langchain4j.model.embedding.request.EmbeddingInputType;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.langchain4j.model.scoring.listener.ScoringModelListener;
import dev.langchain4j.model.scoring.listener.ScoringModelResponseContext;
import dev.langchain4j.model.scoring.request.ScoringRequest;
import dev.langchain4j.model.scoring.request.ScoringRequestParameters;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.aggregator.ReRankingContentAggregator;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.rag.query.Query;
import dev.langchain4j.store.embedding.EmbeddingStoreIngestor;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import dev.lungo.ContextLengthException;
import dev.lungo.EmbeddingOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import dev.lungo.RerankOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The embedding and scoring models against {@code sentence-transformers}. */
class RetrievalTest {
    private static Model embedder;
    private static Model reranker;

    @BeforeAll
    static void load() {
        LoadOptions exact = LoadOptions.builder().threads(1).kvType("f32").build();
        embedder = Lungo.load(References.EMBEDDER, exact);
        reranker = Lungo.load(References.RERANKER, exact);
    }

    @AfterAll
    static void close() {
        embedder.close();
        reranker.close();
    }

    private static LungoEmbeddingModel.Builder embedding() {
        return LungoEmbeddingModel.builder(embedder)
                .options(EmbeddingOptions.builder().truncate(true).build());
    }

    private static LungoScoringModel.Builder scoring() {
        return LungoScoringModel.builder(reranker)
                .options(RerankOptions.builder().truncate(true).build());
    }

    @Test
    void vectorsMatchTheReference() throws IOException {
        EmbeddingModel model = embedding().build();

        assertThat(model.embedAll(TEXTS).content())
                .zipSatisfy(
                        References.vectors(),
                        (actual, expected) -> assertThat(actual.vector()).containsExactly(expected, within(1e-5f)));
        assertThat(model.dimension()).isEqualTo(References.vectors().getFirst().length);
    }

    @Test
    void aRequestsDimensionsReplaceThoseOfTheOptionsAndLeaveTheRest() throws IOException {
        EmbeddingModel model = embedding()
                .options(EmbeddingOptions.builder().truncate(true).dimensions(8).build())
                .build();
        float[] head = Arrays.copyOf(References.vectors().getLast(), 2);
        float length = (float) Math.hypot(head[0], head[1]);
        EmbeddingRequest two = EmbeddingRequest.builder()
                .textSegment(TEXTS.getLast())
                .dimensions(2)
                .build();

        assertThat(model.dimension()).isEqualTo(8);
        assertThat(model.embed(two).embeddings().getFirst().vector())
                .containsExactly(new float[] {head[0] / length, head[1] / length}, within(1e-3f));
    }

    @Test
    void scoresMatchTheReference() throws IOException {
        ScoringModel model = scoring().build();

        assertThat(model.scoreAll(TEXTS, QUERY).content())
                .zipSatisfy(
                        References.scores(),
                        (actual, expected) -> assertThat(actual).isCloseTo(expected, within(1e-5)));
        assertThat(model.scoreAll(List.of(), QUERY).content()).isEmpty();
    }

    @Test
    void callersAndListenersLearnHowManyTokensWereRead() {
        List<TokenUsage> heard = new ArrayList<>();
        EmbeddingModelListener ofVectors = new EmbeddingModelListener() {
            @Override
            public void onResponse(EmbeddingModelResponseContext context) {
                heard.add(context.embeddingResponse().tokenUsage());
            }
        };
        ScoringModelListener ofScores = new ScoringModelListener() {
            @Override
            public void onResponse(ScoringModelResponseContext context) {
                heard.add(context.scoringResponse().tokenUsage());
            }
        };

        List<TokenUsage> returned = List.of(
                embedding().listeners(List.of(ofVectors)).build().embed("a").tokenUsage(),
                scoring().listeners(List.of(ofScores)).build().score("a", "a").tokenUsage());

        // [CLS] a [SEP], and [CLS] a [SEP] a [SEP].
        assertThat(returned)
                .containsExactly(new TokenUsage(3), new TokenUsage(5))
                .isEqualTo(heard);
    }

    @Test
    void documentsAreIngestedRetrievedAndReranked() throws IOException {
        EmbeddingModel model = embedding().build();
        InMemoryEmbeddingStore<TextSegment> store = new InMemoryEmbeddingStore<>();
        List<String> texts = TEXTS.stream().limit(3).map(TextSegment::text).toList();
        EmbeddingStoreIngestor.builder()
                .embeddingModel(model)
                .embeddingStore(store)
                .build()
                .ingest(texts.stream().map(Document::from).toList());
        List<Double> scores = References.scores();

        List<Content> found = EmbeddingStoreContentRetriever.builder()
                .embeddingModel(model)
                .embeddingStore(store)
                .build()
                .retrieve(Query.from(texts.get(1)));
        List<Content> reranked =
                new ReRankingContentAggregator(scoring().build()).aggregate(Map.of(Query.from(QUERY), List.of(found)));

        assertThat(found.getFirst().textSegment().text()).isEqualTo(texts.get(1));
        assertThat(reranked)
                .map(content -> texts.indexOf(content.textSegment().text()))
                .containsExactlyElementsOf(IntStream.range(0, 3)
                        .boxed()
                        .sorted(Comparator.comparing(scores::get).reversed())
                        .toList());
    }

    @Test
    void aTextBeyondTheLimitIsInvalidUnlessTheOptionsCutIt() {
        assertThatThrownBy(() -> LungoEmbeddingModel.builder(embedder).build().embedAll(TEXTS))
                .isInstanceOf(InvalidRequestException.class)
                .hasCauseInstanceOf(ContextLengthException.class);
        assertThatThrownBy(() -> LungoScoringModel.builder(reranker).build().scoreAll(TEXTS, QUERY))
                .isInstanceOf(InvalidRequestException.class)
                .hasCauseInstanceOf(ContextLengthException.class);
    }

    @Test
    void whatCannotBeAppliedIsRefused() {
        EmbeddingRequest typed = EmbeddingRequest.builder()
                .input("a")
                .inputType(EmbeddingInputType.QUERY)
                .build();
        ScoringRequest forAnother = ScoringRequest.builder()
                .query("a")
                .documents(List.of("b"))
                .parameters(ScoringRequestParameters.builder().modelName("zed").build())
                .build();

        assertThatThrownBy(() -> embedding().build().embed(typed))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("inputType");
        assertThatThrownBy(() -> scoring().build().score(forAnother))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("zed");
        assertThatThrownBy(() -> LungoScoringModel.builder(embedder).build().score("a", "b"))
                .isInstanceOf(LangChain4jException.class)
                .hasMessageContaining("rerank");
    }
}
