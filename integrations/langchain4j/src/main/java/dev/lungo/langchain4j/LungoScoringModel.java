package dev.lungo.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.langchain4j.model.scoring.listener.ScoringModelListener;
import dev.langchain4j.model.scoring.request.ScoringRequest;
import dev.langchain4j.model.scoring.request.ScoringRequestParameters;
import dev.langchain4j.model.scoring.response.ScoringResponse;
import dev.lungo.Model;
import dev.lungo.Ranking;
import dev.lungo.RerankOptions;
import java.util.List;

/** LangChain4j's scoring model on a {@link Model} that reranks. It is thread-safe. */
public final class LungoScoringModel implements ScoringModel {
    private final Model model;
    private final RerankOptions options;
    private final List<ScoringModelListener> listeners;

    private LungoScoringModel(Builder builder) {
        model = builder.model;
        options = builder.options;
        listeners = builder.listeners;
    }

    /** @param model stays the caller's to close, and may serve other wrappers too */
    public static Builder builder(Model model) {
        return new Builder(model);
    }

    @Override
    public Response<List<Double>> scoreAll(List<TextSegment> segments, String query) {
        // Only a ScoringRequest reaches the listeners.
        List<String> documents = segments.stream().map(TextSegment::text).toList();
        ScoringResponse response =
                score(ScoringRequest.builder().query(query).documents(documents).build());
        return Response.from(response.scores(), response.tokenUsage());
    }

    @Override
    public ScoringResponse doScore(ScoringRequest request) {
        if (!ScoringRequestParameters.EMPTY.equals(request.parameters())) {
            throw new UnsupportedFeatureException("Lungo takes no parameters in a scoring request, but this one has %s."
                    .formatted(request.parameters()));
        }
        Ranking ranking = Failures.translate(() -> model.rerank(request.query(), request.documents(), options));
        return ScoringResponse.builder()
                .scores(ranking.scores())
                .tokenUsage(new TokenUsage(ranking.tokenCount()))
                .build();
    }

    @Override
    public List<ScoringModelListener> listeners() {
        return listeners;
    }

    /** Collects the options and listeners. */
    public static final class Builder {
        private final Model model;
        private RerankOptions options = RerankOptions.defaults();
        private List<ScoringModelListener> listeners = List.of();

        private Builder(Model model) {
            this.model = requireNonNull(model, "model");
        }

        public Builder options(RerankOptions options) {
            this.options = requireNonNull(options, "options");
            return this;
        }

        public Builder listeners(List<? extends ScoringModelListener> listeners) {
            this.listeners = List.copyOf(listeners);
            return this;
        }

        public LungoScoringModel build() {
            return new LungoScoringModel(this);
        }
    }
}
