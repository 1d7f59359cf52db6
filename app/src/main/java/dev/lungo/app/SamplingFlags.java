package dev.lungo.app;

import dev.lungo.GenerationOptions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a reply is written. What is not given follows the model's own defaults. */
final class SamplingFlags {
    @Option(
            names = {"-n", "--max-tokens"},
            paramLabel = "N",
            order = 10,
            description = "Most tokens in a reply (default: until the context is full).")
    @Nullable
    Integer maxTokens;

    @Option(
            names = {"--temp", "--temperature"},
            paramLabel = "T",
            order = 11,
            description = "0 takes the likeliest token.")
    @Nullable
    Double temperature;

    @Option(names = "--top-k", paramLabel = "N", order = 12, description = "Keep the N likeliest tokens; 0 keeps all.")
    @Nullable
    Integer topK;

    @Option(
            names = "--top-p",
            paramLabel = "P",
            order = 13,
            description = "Keep the likeliest tokens that add up to P; 1 keeps all.")
    @Nullable
    Double topP;

    @Option(
            names = "--min-p",
            paramLabel = "P",
            order = 14,
            description = "Drop tokens less than P times as likely as the likeliest.")
    @Nullable
    Double minP;

    @Option(
            names = {"--repeat-penalty", "--repetition-penalty"},
            paramLabel = "X",
            order = 15,
            description = "Weaken tokens of the prompt and reply by this factor; 1 is off.")
    @Nullable
    Double repeatPenalty;

    @Option(
            names = "--presence-penalty",
            paramLabel = "X",
            order = 16,
            description = "Take X, from -2 to 2, from the logit of each token in the reply.")
    double presencePenalty;

    @Option(
            names = "--frequency-penalty",
            paramLabel = "X",
            order = 17,
            description = "The same, for each time that the reply has the token.")
    double frequencyPenalty;

    @Option(
            names = {"-s", "--seed"},
            paramLabel = "N",
            order = 18,
            description = "Makes a sampled reply repeatable.")
    @Nullable
    Long seed;

    @Option(
            names = "--stop",
            paramLabel = "TEXT",
            order = 19,
            description = "End the reply before this text. May be repeated.")
    List<String> stops = new ArrayList<>();

    @Option(
            names = "--no-speculation",
            order = 20,
            description = "Never guess tokens ahead from the text so far. The reply is the same.")
    boolean noSpeculation;

    GenerationOptions options() {
        GenerationOptions.Builder builder = GenerationOptions.builder();
        try {
            if (maxTokens != null) {
                builder.maxTokens(maxTokens);
            }
            if (temperature != null) {
                builder.temperature(temperature);
            }
            if (topK != null) {
                builder.topK(topK);
            }
            if (topP != null) {
                builder.topP(topP);
            }
            if (minP != null) {
                builder.minP(minP);
            }
            if (repeatPenalty != null) {
                builder.repetitionPenalty(repeatPenalty);
            }
            if (seed != null) {
                builder.seed(seed);
            }
            for (String stop : stops) {
                builder.stop(stop);
            }
            return builder.presencePenalty(presencePenalty)
                    .frequencyPenalty(frequencyPenalty)
                    .speculation(!noSpeculation)
                    .build();
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
    }
}
