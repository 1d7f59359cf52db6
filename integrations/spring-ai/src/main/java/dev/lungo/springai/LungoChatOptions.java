package dev.lungo.springai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lungo.Constraint;
import dev.lungo.GenerationOptions;
import dev.lungo.Tool;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.DefaultChatOptionsBuilder;
import org.springframework.ai.model.tool.DefaultStructuredOutputChatOptions;
import org.springframework.ai.model.tool.DefaultToolCallingChatOptions;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;

/** Spring AI's portable options, with tools, an output schema, and a way to reach Lungo's own options. Immutable. */
public final class LungoChatOptions extends DefaultToolCallingChatOptions implements StructuredOutputChatOptions {
    private final @Nullable String outputSchema;
    private final List<Consumer<GenerationOptions.Builder>> adjustments;

    private LungoChatOptions(Builder builder, ToolCallingChatOptions portable) {
        super(
                portable.getToolCallbacks(),
                portable.getToolContext(),
                portable.getModel(),
                portable.getFrequencyPenalty(),
                portable.getMaxTokens(),
                portable.getPresencePenalty(),
                portable.getStopSequences(),
                portable.getTemperature(),
                portable.getTopK(),
                portable.getTopP());
        outputSchema = builder.outputSchema;
        adjustments = builder.adjustments;
        var _ = sampling(); // A value out of range fails where it is given.
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The same options, for the model of this name. */
    static LungoChatOptions of(ChatOptions options, String modelName) {
        ModelName.requireSame(options.getModel(), modelName);
        return builder().combineWith(options.mutate()).model(modelName).build();
    }

    @Override
    public @Nullable String getOutputSchema() {
        return outputSchema;
    }

    @Override
    public Builder mutate() {
        Builder builder = builder().combineWith(super.mutate()).outputSchema(outputSchema);
        builder.adjustments = adjustments;
        return builder;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LungoChatOptions options
                && super.equals(options)
                && Objects.equals(outputSchema, options.outputSchema)
                && adjustments.equals(options.adjustments);
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), outputSchema, adjustments);
    }

    GenerationOptions toGenerationOptions() {
        GenerationOptions.Builder options = sampling();
        for (ToolCallback callback : requireNonNullElse(getToolCallbacks(), List.<ToolCallback>of())) {
            ToolDefinition tool = callback.getToolDefinition();
            options.tool(Tool.of(tool.name(), tool.description(), tool.inputSchema()));
        }
        if (outputSchema != null) {
            options.constraint(Constraint.jsonSchema(outputSchema));
        }
        adjustments.forEach(adjustment -> adjustment.accept(options));
        return options.build();
    }

    private GenerationOptions.Builder sampling() {
        GenerationOptions.Builder options = GenerationOptions.builder();
        Optional.ofNullable(getMaxTokens()).ifPresent(options::maxTokens);
        Optional.ofNullable(getTemperature()).ifPresent(options::temperature);
        Optional.ofNullable(getTopK()).ifPresent(options::topK);
        Optional.ofNullable(getTopP()).ifPresent(options::topP);
        Optional.ofNullable(getPresencePenalty()).ifPresent(options::presencePenalty);
        Optional.ofNullable(getFrequencyPenalty()).ifPresent(options::frequencyPenalty);
        Optional.ofNullable(getStopSequences()).ifPresent(stops -> stops.forEach(options::stop));
        return options;
    }

    /** What is not set follows the model's own defaults. */
    public static final class Builder extends DefaultToolCallingChatOptions.Builder<Builder>
            implements StructuredOutputChatOptions.Builder<Builder> {
        /** Any other class may hold settings that would be lost without a word. */
        private static final Set<Class<?>> UNDERSTOOD = Set.of(
                Builder.class,
                DefaultChatOptionsBuilder.class,
                DefaultToolCallingChatOptions.Builder.class,
                DefaultStructuredOutputChatOptions.Builder.class);

        private @Nullable String outputSchema;
        /** Immutable, since clones share it. */
        private List<Consumer<GenerationOptions.Builder>> adjustments = List.of();

        private Builder() {}

        /** A JSON schema to which the reply's text is held. The model does not see it. */
        @Override
        public Builder outputSchema(@Nullable String schema) {
            outputSchema = schema;
            return this;
        }

        /**
         * Sets what Spring AI has no option for, as in {@code generation(g -> g.seed(1).reasoning(false))}. Adjustments
         * add up. They run for each reply, in their order and after all other options, so they have the last word.
         */
        public Builder generation(Consumer<GenerationOptions.Builder> adjustment) {
            adjustments = Stream.concat(adjustments.stream(), Stream.of(requireNonNull(adjustment, "adjustment")))
                    .toList();
            return this;
        }

        /** @throws IllegalArgumentException if the other options are another provider's */
        @Override
        public Builder combineWith(ChatOptions.Builder<?> other) {
            if (!UNDERSTOOD.contains(other.getClass())) {
                throw new IllegalArgumentException(
                        "Lungo cannot honour the options of %s. Use LungoChatOptions or ChatOptions."
                                .formatted(other.getClass().getName()));
            }
            super.combineWith(other);
            if (other.build() instanceof StructuredOutputChatOptions options && options.getOutputSchema() != null) {
                outputSchema = options.getOutputSchema();
            }
            if (other instanceof Builder lungo) {
                lungo.adjustments.forEach(this::generation);
            }
            return this;
        }

        /** @throws IllegalArgumentException if a value is outside its range */
        @Override
        public LungoChatOptions build() {
            return new LungoChatOptions(this, super.build());
        }
    }
}
