package dev.lungo.springai;

import static java.util.Objects.requireNonNull;

import dev.lungo.EmbeddingOptions;
import dev.lungo.Embeddings;
import dev.lungo.Model;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.DefaultEmbeddingOptions;
import org.springframework.ai.embedding.DefaultEmbeddingOptionsBuilder;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.embedding.EmbeddingResponseMetadata;
import org.springframework.ai.embedding.observation.DefaultEmbeddingModelObservationConvention;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationContext;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationConvention;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationDocumentation;

/** A Lungo model as Spring AI's embedding model. It is thread-safe. Whoever loaded the model closes it. */
public final class LungoEmbeddingModel implements EmbeddingModel {
    private static final EmbeddingModelObservationConvention USUAL_CONVENTION =
            new DefaultEmbeddingModelObservationConvention();

    private final Model model;
    private final String name;
    private final EmbeddingOptions defaults;
    private final int dimensions;
    private final ObservationRegistry registry;
    private final @Nullable EmbeddingModelObservationConvention convention;

    private LungoEmbeddingModel(Builder builder) {
        model = builder.model;
        name = builder.name;
        defaults = builder.options;
        registry = builder.registry;
        convention = builder.convention;
        // Vector stores ask for the width again and again, and a model that cannot embed should fail now.
        dimensions = model.embed(List.of("a"), defaults).vectors().getFirst().length;
    }

    public static Builder builder(Model model) {
        return new Builder(model);
    }

    /** @throws IllegalArgumentException if the options are another provider's, or name another model */
    @Override
    public EmbeddingResponse call(EmbeddingRequest request) {
        EmbeddingOptions options = optionsOf(request);
        var described = new DefaultEmbeddingOptionsBuilder().model(name);
        options.dimensions().ifPresent(described::dimensions);
        EmbeddingModelObservationContext context = EmbeddingModelObservationContext.builder()
                .embeddingRequest(new EmbeddingRequest(request.getInstructions(), described.build()))
                .provider(ModelName.PROVIDER)
                .build();
        return EmbeddingModelObservationDocumentation.EMBEDDING_MODEL_OPERATION
                .observation(convention, USUAL_CONVENTION, () -> context, registry)
                .observe(() -> {
                    EmbeddingResponse response = response(model.embed(request.getInstructions(), options));
                    context.setResponse(response);
                    return response;
                });
    }

    @Override
    public float[] embed(Document document) {
        return embed(getEmbeddingContent(document));
    }

    /** The document's text, without its metadata. */
    @Override
    public String getEmbeddingContent(Document document) {
        String text = document.getText();
        if (text == null) {
            throw new IllegalArgumentException(
                    "Lungo embeds only text, but the document %s has media.".formatted(document.getId()));
        }
        return text;
    }

    @Override
    public int dimensions() {
        return dimensions;
    }

    private EmbeddingOptions optionsOf(EmbeddingRequest request) {
        var asked = request.getOptions();
        if (asked == null) {
            return defaults;
        }
        if (!(asked instanceof DefaultEmbeddingOptions)) {
            throw new IllegalArgumentException("Lungo cannot honour the options of %s. Use EmbeddingOptions.builder()."
                    .formatted(asked.getClass().getName()));
        }
        ModelName.requireSame(asked.getModel(), name);
        Integer width = asked.getDimensions();
        return width == null ? defaults : defaults.toBuilder().dimensions(width).build();
    }

    private EmbeddingResponse response(Embeddings embeddings) {
        List<float[]> vectors = embeddings.vectors();
        return new EmbeddingResponse(
                IntStream.range(0, vectors.size())
                        .mapToObj(i -> new Embedding(vectors.get(i), i))
                        .toList(),
                new EmbeddingResponseMetadata(name, new DefaultUsage(embeddings.tokenCount(), 0)));
    }

    public static final class Builder {
        private final Model model;
        private String name = ModelName.DEFAULT;
        private EmbeddingOptions options = EmbeddingOptions.defaults();
        private ObservationRegistry registry = ObservationRegistry.NOOP;
        private @Nullable EmbeddingModelObservationConvention convention;

        private Builder(Model model) {
            this.model = requireNonNull(model, "model");
        }

        /** For responses and observations; by default {@code lungo}. Options that name another model are refused. */
        public Builder name(String name) {
            this.name = ModelName.checked(name);
            return this;
        }

        /** Lungo's own options. A request's dimensions replace theirs. */
        public Builder options(EmbeddingOptions options) {
            this.options = requireNonNull(options, "options");
            return this;
        }

        public Builder observationRegistry(ObservationRegistry registry) {
            this.registry = requireNonNull(registry, "registry");
            return this;
        }

        public Builder observationConvention(EmbeddingModelObservationConvention convention) {
            this.convention = requireNonNull(convention, "convention");
            return this;
        }

        /**
         * Embeds one short text, to learn the vectors' width.
         *
         * @throws dev.lungo.LungoException if the model cannot embed with these options
         */
        public LungoEmbeddingModel build() {
            return new LungoEmbeddingModel(this);
        }
    }
}
