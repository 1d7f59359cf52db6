package dev.lungo.springai.boot;

import static java.util.Optional.ofNullable;

import dev.lungo.EmbeddingOptions;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.springai.LungoChatOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/** What is not set keeps Lungo's default. The parameters' comments become the descriptions that an IDE shows. */
@ConfigurationProperties(prefix = LungoProperties.PREFIX, ignoreUnknownFields = false)
record LungoProperties(
        @DefaultValue Chat chat, @DefaultValue Embedding embedding) {
    static final String PREFIX = "spring.ai.lungo";

    /**
     * @param model The chat model: a GGUF file, a folder of safetensors, org/name or org/name:Q4_K_M.
     * @param maxTokens The most tokens in a reply. By default a reply may fill the context.
     * @param temperature From 0, which takes the likeliest token, to 100. By default the model's own.
     * @param topK Keeps this many of the likeliest tokens; 0 keeps all.
     * @param topP Keeps the fewest likeliest tokens whose probabilities add up to this.
     * @param minP Drops tokens that are less than this share as likely as the likeliest.
     * @param presencePenalty From -2 to 2: taken from the logit of each token that the reply already has.
     * @param frequencyPenalty From -2 to 2: taken from a token's logit for each time that the reply has it.
     * @param repetitionPenalty Scales down the logits of tokens in the prompt or reply; 1 is off.
     * @param stopSequences Texts that end a reply and are left out of it.
     * @param seed Makes replies repeatable. By default each has its own.
     * @param reasoning Whether a model that reasons before it answers may do so.
     * @param timeout Ends a reply after this long, waiting included. A bare number is seconds.
     */
    record Chat(
            @Nullable String model,
            @DefaultValue Load load,
            @Nullable Integer maxTokens,
            @Nullable Double temperature,
            @Nullable Integer topK,
            @Nullable Double topP,
            @Nullable Double minP,
            @Nullable Double presencePenalty,
            @Nullable Double frequencyPenalty,
            @Nullable Double repetitionPenalty,
            @Nullable List<String> stopSequences,
            @Nullable Long seed,
            @DefaultValue("true") boolean reasoning,
            @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration timeout) {

        LungoChatOptions options() {
            adjust(GenerationOptions.builder()); // A bad value stops the start, not the first reply.
            return LungoChatOptions.builder()
                    .maxTokens(maxTokens)
                    .temperature(temperature)
                    .topK(topK)
                    .topP(topP)
                    .presencePenalty(presencePenalty)
                    .frequencyPenalty(frequencyPenalty)
                    .stopSequences(stopSequences)
                    .generation(this::adjust)
                    .build();
        }

        void adjust(GenerationOptions.Builder options) {
            ofNullable(minP).ifPresent(options::minP);
            ofNullable(repetitionPenalty).ifPresent(options::repetitionPenalty);
            ofNullable(seed).ifPresent(options::seed);
            ofNullable(timeout).ifPresent(options::timeout);
            options.reasoning(reasoning);
        }
    }

    /**
     * @param model The embedding model: a GGUF file, a folder of safetensors, org/name or org/name:Q8_0.
     * @param dimensions Keeps this many of each vector's first elements. Only some models are trained for this.
     * @param truncate Whether a text beyond the model's limit loses its end. Otherwise it is an error.
     */
    record Embedding(
            @Nullable String model,
            @DefaultValue Load load,
            @Nullable Integer dimensions,
            @DefaultValue("false") boolean truncate) {

        EmbeddingOptions options() {
            EmbeddingOptions.Builder options = EmbeddingOptions.builder().truncate(truncate);
            ofNullable(dimensions).ifPresent(options::dimensions);
            return options.build();
        }
    }

    /**
     * @param device Where the model runs: cpu, the default; cuda; or cuda:N.
     * @param threads By default, one for each core that the process may use.
     * @param context The most tokens in a prompt and its reply. By default the model's own limit, or what fits.
     * @param quantize Quantises a model of float weights while it loads: q8_0 or q4_0.
     * @param kvType What cached keys and values are rounded to: f16, the default; f32; or q8_0.
     * @param cacheTokens How many tokens the cache holds for all calls. By default it may take half the free memory.
     * @param parallel The most calls in one step; by default 64.
     * @param maxQueue How many more calls may wait before one is refused; by default 1,024.
     * @param sameBits Whether a GPU must give the same logits alone and in a batch, as the CPU always does.
     * @param planStore The file that keeps tuned plans between runs.
     */
    record Load(
            @Nullable String device,
            @Nullable Integer threads,
            @Nullable Integer context,
            @Nullable String quantize,
            @Nullable String kvType,
            @Nullable Integer cacheTokens,
            @Nullable Integer parallel,
            @Nullable Integer maxQueue,
            @DefaultValue("false") boolean sameBits,
            @Nullable Path planStore) {

        LoadOptions options() {
            LoadOptions.Builder options = LoadOptions.builder().sameBits(sameBits);
            ofNullable(device).ifPresent(options::device);
            ofNullable(threads).ifPresent(options::threads);
            ofNullable(context).ifPresent(options::context);
            ofNullable(quantize).ifPresent(options::quantize);
            ofNullable(kvType).ifPresent(options::kvType);
            ofNullable(cacheTokens).ifPresent(options::cacheTokens);
            ofNullable(parallel).ifPresent(options::parallel);
            ofNullable(maxQueue).ifPresent(options::maxQueue);
            ofNullable(planStore).ifPresent(options::planStore);
            return options.build();
        }
    }
}
