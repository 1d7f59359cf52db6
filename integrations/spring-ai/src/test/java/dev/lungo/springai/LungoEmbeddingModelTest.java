package dev.lungo.springai;

import static dev.lungo.springai.EmbeddingReference.SHORT_TEXTS;
import static dev.lungo.springai.EmbeddingReference.TEXTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.ContextLengthException;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.ai.content.Media;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.openai.OpenAiEmbeddingOptions;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.MimeTypeUtils;

class LungoEmbeddingModelTest {
    private static Model model;

    private final Recorder observations = new Recorder();
    private final LungoEmbeddingModel embedder = LungoEmbeddingModel.builder(model)
            .name("tiny")
            .options(dev.lungo.EmbeddingOptions.builder().truncate(true).build())
            .observationRegistry(observations.registry)
            .build();

    @BeforeAll
    static void load() {
        model = Lungo.load(
                EmbeddingReference.MODEL,
                LoadOptions.builder().kvType("f32").threads(1).build());
    }

    @AfterAll
    static void close() {
        model.close();
    }

    @Test
    void vectorsMatchTheReference() throws IOException {
        EmbeddingReference.assertVectors(embedder.embed(TEXTS), TEXTS.size());
        assertThat(embedder.dimensions()).isEqualTo(EmbeddingReference.vector(0).length);
    }

    @Test
    void documentsAreEmbeddedWithoutTheirMetadata() throws IOException {
        List<Document> documents = SHORT_TEXTS.stream()
                .map(text -> new Document(text, Map.of("source", "a book")))
                .toList();

        EmbeddingReference.assertVectors(embedder.embed(documents, null, List::of), 3);
        EmbeddingReference.assertVectors(List.of(embedder.embed(documents.getFirst())), 1);
    }

    @Test
    void noTextsGiveNoVectors() {
        assertThat(embedder.embed(List.of())).isEmpty();
    }

    @Test
    void aRequestsDimensionsKeepTheFirstElementsAndTheTruncation() throws IOException {
        EmbeddingOptions two = EmbeddingOptions.builder().dimensions(2).build();
        float[] whole = EmbeddingReference.vector(TEXTS.size() - 1);

        float[] cut = embedder.call(new EmbeddingRequest(List.of(TEXTS.getLast()), two))
                .getResult()
                .getOutput();

        assertThat(cut).hasSize(2);
        assertThat(Math.atan2(cut[0], cut[1])).isCloseTo(Math.atan2(whole[0], whole[1]), within(1e-3));
    }

    @Test
    void aCallIsNumberedCountedAndObserved() {
        int tokens = 2 * model.contextLength();

        EmbeddingResponse response = embedder.embedForResponse(List.of(TEXTS.getLast(), TEXTS.getLast()));

        assertThat(response.getResults()).map(Embedding::getIndex).containsExactly(0, 1);
        assertThat(response.getMetadata().getUsage().getTotalTokens()).isEqualTo(tokens);
        assertThat(observations.stopped).hasSize(1);
        assertThat(Recorder.tags(observations.stopped.getFirst()))
                .containsEntry("gen_ai.operation.name", "embedding")
                .containsEntry("gen_ai.system", "lungo")
                .containsEntry("gen_ai.request.model", "tiny")
                .containsEntry("gen_ai.response.model", "tiny")
                .containsEntry("gen_ai.usage.input_tokens", String.valueOf(tokens));
    }

    @Test
    void aLongTextIsAnErrorByDefault() {
        assertThatThrownBy(() -> LungoEmbeddingModel.builder(model).build().embed(TEXTS.getLast()))
                .isInstanceOf(ContextLengthException.class);
    }

    @Test
    void mediaOtherModelsAndOtherProvidersOptionsAreRefused() {
        Document picture =
                new Document(new Media(MimeTypeUtils.IMAGE_PNG, new ByteArrayResource(new byte[1])), Map.of());
        EmbeddingOptions otherModel = EmbeddingOptions.builder().model("other").build();
        EmbeddingOptions otherProvider = OpenAiEmbeddingOptions.builder().build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> embedder.embed(picture))
                .withMessageContaining("media");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> embedder.call(new EmbeddingRequest(SHORT_TEXTS, otherModel)))
                .withMessageContaining("'other'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> embedder.call(new EmbeddingRequest(SHORT_TEXTS, otherProvider)))
                .withMessageContaining("OpenAiEmbeddingOptions");
    }
}
