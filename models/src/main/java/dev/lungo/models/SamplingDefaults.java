package dev.lungo.models;

import org.jspecify.annotations.Nullable;

/** How a model's makers say it should be sampled. What they leave unsaid is null. */
public record SamplingDefaults(
        @Nullable Boolean doSample,
        @Nullable Float temperature,
        @Nullable Integer topK,
        @Nullable Float topP,
        @Nullable Float minP,
        @Nullable Float repetitionPenalty) {}
