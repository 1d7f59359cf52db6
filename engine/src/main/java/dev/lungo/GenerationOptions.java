package dev.lungo;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * How to write a reply. What is not set follows the model's own defaults; a model that declares none takes the likeliest
 * token each time. Penalties apply first, then temperature, top-k, top-p and min-p.
 */
public final class GenerationOptions {
    private static final int MAX_STOPS = 256;
    private static final int MAX_STOP_LENGTH = 4096;
    private static final GenerationOptions DEFAULTS = builder().build();

    private final OptionalInt maxTokens;
    private final OptionalDouble temperature;
    private final OptionalInt topK;
    private final OptionalDouble topP;
    private final OptionalDouble minP;
    private final OptionalDouble repetitionPenalty;
    private final double presencePenalty;
    private final double frequencyPenalty;
    private final OptionalLong seed;
    private final List<String> stops;
    private final boolean speculation;

    private GenerationOptions(Builder builder) {
        maxTokens = builder.maxTokens;
        temperature = builder.temperature;
        topK = builder.topK;
        topP = builder.topP;
        minP = builder.minP;
        repetitionPenalty = builder.repetitionPenalty;
        presencePenalty = builder.presencePenalty;
        frequencyPenalty = builder.frequencyPenalty;
        seed = builder.seed;
        stops = List.copyOf(builder.stops);
        speculation = builder.speculation;
    }

    public static GenerationOptions defaults() {
        return DEFAULTS;
    }

    public static Builder builder() {
        return new Builder();
    }

    public OptionalInt maxTokens() {
        return maxTokens;
    }

    public OptionalDouble temperature() {
        return temperature;
    }

    public OptionalInt topK() {
        return topK;
    }

    public OptionalDouble topP() {
        return topP;
    }

    public OptionalDouble minP() {
        return minP;
    }

    public OptionalDouble repetitionPenalty() {
        return repetitionPenalty;
    }

    public double presencePenalty() {
        return presencePenalty;
    }

    public double frequencyPenalty() {
        return frequencyPenalty;
    }

    public OptionalLong seed() {
        return seed;
    }

    public List<String> stops() {
        return stops;
    }

    public boolean speculation() {
        return speculation;
    }

    /** Each method throws {@link IllegalArgumentException} for a value outside its range. */
    public static final class Builder {
        private OptionalInt maxTokens = OptionalInt.empty();
        private OptionalDouble temperature = OptionalDouble.empty();
        private OptionalInt topK = OptionalInt.empty();
        private OptionalDouble topP = OptionalDouble.empty();
        private OptionalDouble minP = OptionalDouble.empty();
        private OptionalDouble repetitionPenalty = OptionalDouble.empty();
        private double presencePenalty;
        private double frequencyPenalty;
        private OptionalLong seed = OptionalLong.empty();
        private final List<String> stops = new ArrayList<>();
        private boolean speculation = true;

        private Builder() {}

        /** By default a reply may fill the context. */
        public Builder maxTokens(int tokens) {
            maxTokens = OptionalInt.of(Checks.within("max-tokens", tokens, 1, Integer.MAX_VALUE));
            return this;
        }

        /** From 0, which takes the likeliest token, to 100. */
        public Builder temperature(double temperature) {
            this.temperature = OptionalDouble.of(Checks.within("temperature", temperature, 0, 100));
            return this;
        }

        /** Keeps this many of the likeliest tokens; 0 keeps all. */
        public Builder topK(int tokens) {
            topK = OptionalInt.of(Checks.within("top-k", tokens, 0, Integer.MAX_VALUE));
            return this;
        }

        /** Keeps the fewest likeliest tokens whose probabilities add up to this; 1 keeps all. */
        public Builder topP(double share) {
            topP = OptionalDouble.of(Checks.within("top-p", share, 0, 1));
            return this;
        }

        /** Drops tokens that are less than this share as likely as the likeliest; 0 keeps all. */
        public Builder minP(double share) {
            minP = OptionalDouble.of(Checks.within("min-p", share, 0, 1));
            return this;
        }

        /** Divides the positive logits, and multiplies the negative ones, of tokens in the prompt or reply; 1 is off. */
        public Builder repetitionPenalty(double factor) {
            repetitionPenalty = OptionalDouble.of(Checks.within("repeat-penalty", factor, 0.01, 100));
            return this;
        }

        /** From -2 to 2: taken from the logit of each token that the reply already has. */
        public Builder presencePenalty(double penalty) {
            presencePenalty = Checks.within("presence-penalty", penalty, -2, 2);
            return this;
        }

        /** From -2 to 2: taken from a token's logit for each time that the reply has it. */
        public Builder frequencyPenalty(double penalty) {
            frequencyPenalty = Checks.within("frequency-penalty", penalty, -2, 2);
            return this;
        }

        /** The same seed, prompt and options give the same reply. By default each reply has its own. */
        public Builder seed(long seed) {
            this.seed = OptionalLong.of(seed);
            return this;
        }

        /** Adds a text that ends the reply and is left out of it. Up to 256, of up to 4,096 characters each. */
        public Builder stop(String text) {
            Checks.within("The length of a stop string", text.length(), 1, MAX_STOP_LENGTH);
            Checks.within("The number of stop strings", stops.size() + 1, 1, MAX_STOPS);
            stops.add(text);
            return this;
        }

        /**
         * Whether a step may check several tokens that are guessed from the text so far. The reply is the same either
         * way. It is on by default, and used only while it saves time.
         */
        public Builder speculation(boolean allowed) {
            speculation = allowed;
            return this;
        }

        public GenerationOptions build() {
            return new GenerationOptions(this);
        }
    }
}
