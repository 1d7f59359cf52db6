package dev.lungo.springai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lungo.Model;
import dev.lungo.ReplyStream;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.MessageAggregator;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.chat.observation.ChatModelObservationConvention;
import org.springframework.ai.chat.observation.ChatModelObservationDocumentation;
import org.springframework.ai.chat.observation.DefaultChatModelObservationConvention;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;

/**
 * A Lungo model as Spring AI's chat model. It is thread-safe. Whoever loaded the model closes it.
 *
 * <p>As with Spring AI's own models, a prompt's options replace the defaults, and tool calls are only reported.
 * {@code ChatClient} merges the options and runs the tools.
 */
public final class LungoChatModel implements ChatModel {
    private static final ChatModelObservationConvention USUAL_CONVENTION = new DefaultChatModelObservationConvention();
    /** Micrometer's key in a subscriber's context. The class that declares it needs an optional library. */
    private static final String PARENT_OBSERVATION = "micrometer.observation";

    private final Model model;
    private final String name;
    private final LungoChatOptions defaults;
    private final ObservationRegistry registry;
    private final @Nullable ChatModelObservationConvention convention;

    private LungoChatModel(Builder builder) {
        model = builder.model;
        name = builder.name;
        defaults = LungoChatOptions.of(builder.options, name);
        registry = builder.registry;
        convention = builder.convention;
    }

    public static Builder builder(Model model) {
        return new Builder(model);
    }

    @Override
    public LungoChatOptions getOptions() {
        return defaults;
    }

    /** @throws IllegalArgumentException for media, or for options or schemas that cannot be honoured */
    @Override
    public ChatResponse call(Prompt prompt) {
        LungoChatOptions options = optionsOf(prompt);
        ChatModelObservationContext context = describe(prompt, options).build();
        return observation(context).observe(() -> {
            ChatResponse response =
                    new Responses(name).whole(start(prompt, options).reply());
            context.setResponse(response);
            return response;
        });
    }

    /**
     * Each subscription starts a reply without blocking, and cancelling it stops the reply. The last response has no
     * text, but the tool calls, the whole reasoning, the finish reason and the usage.
     */
    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        return Flux.deferContextual(subscriber -> {
            LungoChatOptions options = optionsOf(prompt);
            ChatModelObservationContext context =
                    describe(prompt, options).streaming(true).build();
            Observation observation = observation(context);
            subscriber.<Observation>getOrEmpty(PARENT_OBSERVATION).ifPresent(observation::parentObservation);
            Flux<ChatResponse> pieces = new MessageAggregator()
                    .aggregate(ReplyFlux.of(() -> start(prompt, options), name), context::setResponse);
            // Unlike doFinally, this stops the observation before the subscriber hears of the end.
            return Flux.using(observation::start, started -> pieces.doOnError(started::error), Observation::stop);
        });
    }

    private LungoChatOptions optionsOf(Prompt prompt) {
        return LungoChatOptions.of(requireNonNullElse(prompt.getOptions(), defaults), name);
    }

    private ReplyStream start(Prompt prompt, LungoChatOptions options) {
        return model.streamChat(Messages.of(prompt), options.toGenerationOptions());
    }

    private static ChatModelObservationContext.Builder describe(Prompt prompt, LungoChatOptions options) {
        return ChatModelObservationContext.builder()
                .prompt(new Prompt(prompt.getInstructions(), options))
                .provider(ModelName.PROVIDER);
    }

    private Observation observation(ChatModelObservationContext context) {
        return ChatModelObservationDocumentation.CHAT_MODEL_OPERATION.observation(
                convention, USUAL_CONVENTION, () -> context, registry);
    }

    public static final class Builder {
        private final Model model;
        private String name = ModelName.DEFAULT;
        private ChatOptions options = LungoChatOptions.builder().build();
        private ObservationRegistry registry = ObservationRegistry.NOOP;
        private @Nullable ChatModelObservationConvention convention;

        private Builder(Model model) {
            this.model = requireNonNull(model, "model");
        }

        /** For responses and observations; by default {@code lungo}. Options that name another model are refused. */
        public Builder name(String name) {
            this.name = ModelName.checked(name);
            return this;
        }

        /** The defaults: {@link LungoChatOptions}, or Spring AI's portable options. */
        public Builder options(ChatOptions options) {
            this.options = requireNonNull(options, "options");
            return this;
        }

        public Builder observationRegistry(ObservationRegistry registry) {
            this.registry = requireNonNull(registry, "registry");
            return this;
        }

        public Builder observationConvention(ChatModelObservationConvention convention) {
            this.convention = requireNonNull(convention, "convention");
            return this;
        }

        /** @throws IllegalArgumentException if the options are another provider's, or name another model */
        public LungoChatModel build() {
            return new LungoChatModel(this);
        }
    }
}
