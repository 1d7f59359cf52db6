package dev.lungo.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.DefaultChatRequestParameters;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.lungo.GenerationOptions;
import dev.lungo.Model;
import java.util.List;
import java.util.Set;

/**
 * LangChain4j's streaming chat model on a {@link Model}. It is thread-safe.
 *
 * <p>A call returns at once, and its handler runs on a virtual thread that ends with the reply. Every failure goes to
 * {@code onError}: a refused request too, and whatever the handler throws, which stops the reply. Once a reply is
 * cancelled, its handler hears no more.
 */
public final class LungoStreamingChatModel implements StreamingChatModel {
    private final ChatRequests requests;
    private final List<ChatModelListener> listeners;

    private LungoStreamingChatModel(Builder builder) {
        requests = new ChatRequests(builder.model, builder.options, builder.defaults);
        listeners = builder.listeners;
    }

    /** @param model stays the caller's to close, and may serve other wrappers too */
    public static Builder builder(Model model) {
        return new Builder(model);
    }

    @Override
    public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
        Thread.ofVirtual()
                .name("lungo-langchain4j-stream")
                .start(() -> StreamedReply.deliver(requests, request, handler));
    }

    @Override
    public ChatRequestParameters defaultRequestParameters() {
        return requests.defaults();
    }

    @Override
    public List<ChatModelListener> listeners() {
        return listeners;
    }

    @Override
    public Set<Capability> supportedCapabilities() {
        return Set.of(Capability.RESPONSE_FORMAT_JSON_SCHEMA);
    }

    /** A request's parameters override the default ones, and those override the options. */
    public static final class Builder {
        private final Model model;
        private GenerationOptions options = GenerationOptions.defaults();
        private ChatRequestParameters defaults = DefaultChatRequestParameters.EMPTY;
        private List<ChatModelListener> listeners = List.of();

        private Builder(Model model) {
            this.model = requireNonNull(model, "model");
        }

        /** What LangChain4j has no parameter for, such as a seed or a timeout. Their stop strings always apply. */
        public Builder options(GenerationOptions options) {
            this.options = requireNonNull(options, "options");
            return this;
        }

        /** Their {@code modelName} only labels this model for responses and listeners. */
        public Builder defaultRequestParameters(ChatRequestParameters parameters) {
            defaults = requireNonNull(parameters, "parameters");
            return this;
        }

        public Builder listeners(List<? extends ChatModelListener> listeners) {
            this.listeners = List.copyOf(listeners);
            return this;
        }

        /**
         * @throws IllegalArgumentException if the options have tools, which LangChain4j could not run
         * @throws dev.langchain4j.exception.UnsupportedFeatureException if the parameters are another provider's
         */
        public LungoStreamingChatModel build() {
            return new LungoStreamingChatModel(this);
        }
    }
}
