package dev.lungo.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.langchain4j.model.embedding.request.EmbeddingInput;
import dev.langchain4j.model.embedding.request.EmbeddingParameter;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.embedding.request.EmbeddingRequestParameters;
import dev.langchain4j.model.embedding.response.EmbeddingResponse;
import dev.langchain4j.model.output.TokenUsage;
import dev.lungo.EmbeddingOptions;
import dev.lungo.Embeddings;
import dev.lungo.Model;
import java.util.List;
import java.util.Set;

/** LangChain4j's embedding model on a {@link Model} that embeds. It is thread-safe. */
public final class LungoEmbeddingModel implements EmbeddingModel {
    private final Model model;
    private final EmbeddingOptions options;
    private final List<EmbeddingModelListener> listeners;

    private LungoEmbeddingModel(Builder builder) {
        model = builder.model;
        options = builder.options;
        listeners = builder.listeners;
    }

    /** @param model stays the caller's to close, and may serve other wrappers too */
    public static Builder builder(Model model) {
        return new Builder(model);
    }

    @Override
    public EmbeddingResponse doEmbed(EmbeddingRequest request) {
        List<String> texts = request.inputs().stream().map(EmbeddingInput::text).toList();
        Embeddings embeddings = Failures.translate(() -> model.embed(texts, optionsFor(request)));
        return EmbeddingResponse.builder()
                .embeddings(embeddings.vectors().stream().map(Embedding::from).toList())
                .tokenUsage(new TokenUsage(embeddings.tokenCount()))
                .build();
    }

    /** LangChain4j refuses the others. */
    @Override
    public Set<EmbeddingParameter<?>> supportedParameters() {
        return Set.of(EmbeddingRequestParameters.DIMENSIONS);
    }

    @Override
    public List<EmbeddingModelListener> listeners() {
        return listeners;
    }

    private EmbeddingOptions optionsFor(EmbeddingRequest request) {
        return request.dimensions() == null
                ? options
                : options.toBuilder().dimensions(request.dimensions()).build();
    }

    /** Collects the options and listeners. */
    public static final class Builder {
        private final Model model;
        private EmbeddingOptions options = EmbeddingOptions.defaults();
        private List<EmbeddingModelListener> listeners = List.of();

        private Builder(Model model) {
            this.model = requireNonNull(model, "model");
        }

        /** A request's {@code dimensions} override theirs. */
        public Builder options(EmbeddingOptions options) {
            this.options = requireNonNull(options, "options");
            return this;
        }

        public Builder listeners(List<? extends EmbeddingModelListener> listeners) {
            this.listeners = List.copyOf(listeners);
            return this;
        }

        public LungoEmbeddingModel build() {
            return new LungoEmbeddingModel(this);
        }
    }
}
