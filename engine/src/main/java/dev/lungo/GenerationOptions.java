package dev.lungo;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * How to write a reply. What is not set follows the model's own defaults; a model that declares none takes the likeliest
 * token each time. Penalties and biases apply first, then any constraint, then temperature, top-k, top-p and min-p.
 */
public final class GenerationOptions {
    private static final int MAX_STOPS = 256;
    private static final int MAX_STOP_LENGTH = 4096;
    private static final int MAX_TOOLS = 512;
    private static final int MAX_CALLER_LENGTH = 1024;
    private static final int MAX_BIASES = 65_536;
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
    private final List<Tool> tools;
    private final ToolChoice toolChoice;
    private final Optional<String> requiredTool;
    private final boolean parallelToolCalls;
    private final Optional<Constraint> constraint;
    private final boolean reasoning;
    private final Map<Integer, Double> logitBias;
    private final Optional<Duration> timeout;
    private final String caller;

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
        tools = List.copyOf(builder.tools.values());
        toolChoice = builder.toolChoice;
        requiredTool = builder.requiredTool;
        parallelToolCalls = builder.parallelToolCalls;
        constraint = builder.constraint;
        reasoning = builder.reasoning;
        // Map.copyOf takes quadratic time on ids that collide.
        logitBias = Collections.unmodifiableMap(new HashMap<>(builder.logitBias));
        timeout = builder.timeout;
        caller = builder.caller;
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

    public List<Tool> tools() {
        return tools;
    }

    public ToolChoice toolChoice() {
        return toolChoice;
    }

    public Optional<String> requiredTool() {
        return requiredTool;
    }

    public boolean parallelToolCalls() {
        return parallelToolCalls;
    }

    public Optional<Constraint> constraint() {
        return constraint;
    }

    public boolean reasoning() {
        return reasoning;
    }

    public Map<Integer, Double> logitBias() {
        return logitBias;
    }

    public Optional<Duration> timeout() {
        return timeout;
    }

    public String caller() {
        return caller;
    }

    /** A builder that starts from these options. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.maxTokens = maxTokens;
        builder.temperature = temperature;
        builder.topK = topK;
        builder.topP = topP;
        builder.minP = minP;
        builder.repetitionPenalty = repetitionPenalty;
        builder.presencePenalty = presencePenalty;
        builder.frequencyPenalty = frequencyPenalty;
        builder.seed = seed;
        builder.speculation = speculation;
        builder.toolChoice = toolChoice;
        builder.requiredTool = requiredTool;
        builder.parallelToolCalls = parallelToolCalls;
        builder.constraint = constraint;
        builder.reasoning = reasoning;
        builder.timeout = timeout;
        builder.caller = caller;
        builder.stops.addAll(stops);
        builder.logitBias.putAll(logitBias);
        tools.forEach(builder::tool);
        return builder;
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
        private final Map<String, Tool> tools = new LinkedHashMap<>();
        private ToolChoice toolChoice = ToolChoice.AUTO;
        private Optional<String> requiredTool = Optional.empty();
        private boolean parallelToolCalls = true;
        private Optional<Constraint> constraint = Optional.empty();
        private boolean reasoning = true;
        private final Map<Integer, Double> logitBias = new HashMap<>();
        private Optional<Duration> timeout = Optional.empty();
        private String caller = "";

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

        /** Adds a tool that a chat's reply may call. Up to 512, each with its own name. */
        public Builder tool(Tool tool) {
            Checks.within("The number of tools", tools.size() + 1, 1, MAX_TOOLS);
            if (tools.putIfAbsent(tool.name(), tool) != null) {
                throw new IllegalArgumentException("Two tools are named " + tool.name() + ".");
            }
            return this;
        }

        /** By default {@link ToolChoice#AUTO}. */
        public Builder toolChoice(ToolChoice choice) {
            toolChoice = requireNonNull(choice, "choice");
            requiredTool = Optional.empty();
            return this;
        }

        /** In place of a {@link #toolChoice}: the reply is exactly one call, to the tool of this name. */
        public Builder requiredTool(String name) {
            toolChoice = ToolChoice.REQUIRED;
            requiredTool = Optional.of(name);
            return this;
        }

        /** Whether a reply may make several calls, as it may by default. */
        public Builder parallelToolCalls(boolean allowed) {
            parallelToolCalls = allowed;
            return this;
        }

        /** Holds the reply's text, but not its reasoning or its tool calls, to a schema, a pattern or a choice. */
        public Builder constraint(Constraint constraint) {
            this.constraint = Optional.of(constraint);
            return this;
        }

        /** Whether a model that reasons before it answers may do so, as it may by default. */
        public Builder reasoning(boolean allowed) {
            reasoning = allowed;
            return this;
        }

        /** From -100 to 100: added to one token's logit. Up to 65,536 tokens can have one. */
        public Builder logitBias(int token, double bias) {
            Checks.within("The number of logit biases", logitBias.size() + 1, 1, MAX_BIASES);
            logitBias.put(
                    Checks.within("A token's id", token, 0, Integer.MAX_VALUE),
                    Checks.within("logit-bias", bias, -100, 100));
            return this;
        }

        /** Ends the reply with {@link FinishReason#TIMEOUT} at the first step after this long, waiting included. */
        public Builder timeout(Duration limit) {
            if (!limit.isPositive()) {
                throw new IllegalArgumentException("timeout must be more than 0.");
            }
            timeout = Optional.of(limit);
            return this;
        }

        /** Whose call this is, in up to 1,024 characters. When calls have to wait, callers take turns. */
        public Builder caller(String name) {
            Checks.within("The length of a caller's name", name.length(), 0, MAX_CALLER_LENGTH);
            caller = name;
            return this;
        }

        /** @throws IllegalArgumentException if a call is required, but there is no such tool */
        public GenerationOptions build() {
            if (requiredTool.isPresent() && !tools.containsKey(requiredTool.get())) {
                throw new IllegalArgumentException(
                        "A call to '%s' is required, but no tool has that name.".formatted(requiredTool.get()));
            } else if (toolChoice == ToolChoice.REQUIRED && tools.isEmpty()) {
                throw new IllegalArgumentException("A tool call is required, but there are no tools.");
            }
            return new GenerationOptions(this);
        }
    }
}
