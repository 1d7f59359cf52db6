package dev.lungo.engine.sample;

import dev.lungo.GenerationOptions;
import dev.lungo.LungoException;
import dev.lungo.models.SamplingDefaults;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A request's options, with the model's defaults filled in.
 *
 * @param temperature 0 takes the likeliest token
 * @param topK 0 keeps all
 */
public record Sampling(
        double temperature,
        int topK,
        double topP,
        double minP,
        double repetitionPenalty,
        double presencePenalty,
        double frequencyPenalty,
        long seed) {

    /** An odd constant, so that no two copies of nearby seeds share one. */
    private static final long SEED_STRIDE = 0x9e3779b97f4a7c15L;

    public static Sampling of(GenerationOptions asked, SamplingDefaults declared) {
        boolean askedToSample = asked.topK().isPresent()
                || asked.topP().isPresent()
                || asked.minP().isPresent();
        boolean declaresSampling = declared.doSample() != null ? declared.doSample() : declared.temperature() != null;
        // The builder holds a model's own values to the same ranges as a caller's.
        GenerationOptions.Builder merged = GenerationOptions.builder();
        try {
            merged.temperature(asked.temperature()
                            .orElse(askedToSample || declaresSampling ? or(declared.temperature(), 1) : 0))
                    .topP(asked.topP().orElse(or(declared.topP(), 1)))
                    .minP(asked.minP().orElse(or(declared.minP(), 0)))
                    .repetitionPenalty(asked.repetitionPenalty().orElse(or(declared.repetitionPenalty(), 1)));
        } catch (IllegalArgumentException e) {
            throw new LungoException(
                    "The model's own sampling default is unusable, so set it yourself: " + e.getMessage(), e);
        }
        GenerationOptions checked = merged.build();
        return new Sampling(
                checked.temperature().orElseThrow(),
                asked.topK().orElse(declared.topK() == null ? 0 : Math.max(0, declared.topK())),
                checked.topP().orElseThrow(),
                checked.minP().orElseThrow(),
                checked.repetitionPenalty().orElseThrow(),
                asked.presencePenalty(),
                asked.frequencyPenalty(),
                asked.seed().orElseGet(() -> ThreadLocalRandom.current().nextLong()));
    }

    /** For one of several replies to a prompt. The first keeps the seed, and so is the same as a single reply. */
    public Sampling forCopy(int copy) {
        return new Sampling(
                temperature,
                topK,
                topP,
                minP,
                repetitionPenalty,
                presencePenalty,
                frequencyPenalty,
                seed + copy * SEED_STRIDE);
    }

    private static double or(@Nullable Float declared, double otherwise) {
        return declared == null ? otherwise : declared;
    }
}
