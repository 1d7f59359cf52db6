package dev.lungo;

import dev.lungo.graph.ir.Tensor;
import java.util.OptionalInt;

/** How texts are embedded. Immutable. */
public final class EmbeddingOptions {
    private final boolean truncates;
    private final OptionalInt dimensions;

    private EmbeddingOptions(Builder builder) {
        truncates = builder.truncates;
        dimensions = builder.dimensions;
    }

    public static EmbeddingOptions defaults() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.truncates = truncates;
        builder.dimensions = dimensions;
        return builder;
    }

    public boolean truncates() {
        return truncates;
    }

    public OptionalInt dimensions() {
        return dimensions;
    }

    /** Its setters throw {@link IllegalArgumentException} for a value that no model could take. */
    public static final class Builder {
        private boolean truncates;
        private OptionalInt dimensions = OptionalInt.empty();

        private Builder() {}

        /** Whether a text beyond the model's limit loses its end. By default it is an error. */
        public Builder truncate(boolean wanted) {
            truncates = wanted;
            return this;
        }

        /** Keeps the first elements of each vector, before any normalisation. Only some models are trained for this. */
        public Builder dimensions(int count) {
            dimensions = OptionalInt.of(Checks.within("dimensions", count, 1, Tensor.MAX_WIDTH));
            return this;
        }

        public EmbeddingOptions build() {
            return new EmbeddingOptions(this);
        }
    }
}
