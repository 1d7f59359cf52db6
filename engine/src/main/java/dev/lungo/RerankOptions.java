package dev.lungo;

import java.util.Optional;

/** How documents are scored. Immutable. */
public final class RerankOptions {
    private final boolean truncates;
    private final Optional<String> instruction;

    private RerankOptions(Builder builder) {
        truncates = builder.truncates;
        instruction = builder.instruction;
    }

    public static RerankOptions defaults() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    public boolean truncates() {
        return truncates;
    }

    public Optional<String> instruction() {
        return instruction;
    }

    /** Collects the options. */
    public static final class Builder {
        private boolean truncates;
        private Optional<String> instruction = Optional.empty();

        private Builder() {}

        /** Whether a query and a document that exceed the model's limit together are cut. By default that is an error. */
        public Builder truncate(boolean wanted) {
            truncates = wanted;
            return this;
        }

        /** What makes a document relevant, for Qwen3's rerankers. Others refuse it. */
        public Builder instruction(String text) {
            instruction = Optional.of(text);
            return this;
        }

        public RerankOptions build() {
            return new RerankOptions(this);
        }
    }
}
