package dev.lungo.models;

import dev.lungo.graph.ir.Rope;
import dev.lungo.models.RopeFrequencies.Yarn;
import dev.lungo.models.family.Config;
import java.util.Set;

/** The rotation that {@code config.json} asks for, and the context over which it holds. */
record TransformersRope(Rope rope, int contextLength) {
    private static final String ORIGINAL_LENGTH = "original_max_position_embeddings";

    private static final Set<String> KNOWN = Set.of(
            "rope_type",
            "type",
            "rope_theta",
            "partial_rotary_factor",
            "factor",
            ORIGINAL_LENGTH,
            "low_freq_factor",
            "high_freq_factor",
            "attention_factor",
            "beta_fast",
            "beta_slow",
            "mscale",
            "mscale_all_dim",
            "truncate",
            "extrapolation_factor",
            "finetuned");

    /** Before version 5, {@code transformers} wrote {@code rope_scaling}, with {@code rope_theta} beside it. */
    static Settings parameters(Settings json) {
        return json.object(json.object("rope_scaling").keys().isEmpty() ? "rope_parameters" : "rope_scaling");
    }

    static TransformersRope read(Settings json, int headSize, int declaredLength) {
        Settings given = parameters(json);
        String typeKey = given.has("rope_type") ? "rope_type" : "type";
        given.requireOneOf(typeKey, "default", "linear", "dynamic", "llama3", "yarn");
        for (String key : given.keys()) {
            if (!KNOWN.contains(key)) {
                given.requireOff(key);
            }
        }
        json.requireOneOf("partial_rotary_factor", 1);
        given.requireOneOf("partial_rotary_factor", 1);
        given.requireOneOf("extrapolation_factor", 1);

        // Model cards tell users to add rope_scaling, which must not hide the base that rope_parameters states.
        double base = json.object("rope_parameters").positive("rope_theta", json.positive("rope_theta", 10_000));
        RopeFrequencies plain = new RopeFrequencies(given.positive("rope_theta", base), headSize);
        int original =
                (json.has(ORIGINAL_LENGTH) ? json : given).size(ORIGINAL_LENGTH, Config.MAX_CONTEXT, declaredLength);
        String type = given.string(typeKey, "default");
        if (type.equals("yarn")) {
            Yarn yarn = new Yarn(
                    given.positive("factor", (double) declaredLength / original),
                    original,
                    unlessZero(given, "beta_fast", Yarn.BETA_FAST),
                    unlessZero(given, "beta_slow", Yarn.BETA_SLOW),
                    given.flag("truncate", true));
            return of(json, plain.yarn(yarn), magnitude(given, yarn), yarn.contextLength(declaredLength));
        }
        float[] frequencies = switch (type) {
            case "linear" -> plain.linear(given.positive("factor"));
            case "llama3" ->
                plain.llama3(
                        given.positive("factor"),
                        original,
                        given.positive("low_freq_factor"),
                        given.positive("high_freq_factor"));
            // Dynamic scaling starts only beyond the declared length, where the context therefore ends.
            default -> plain.linear(1);
        };
        return of(json, frequencies, 1, declaredLength);
    }

    private static double magnitude(Settings given, Yarn yarn) {
        double above = given.number("mscale", 0);
        double below = given.number("mscale_all_dim", 0);
        double implied = above > 0 && below > 0 ? yarn.magnitude(above) / yarn.magnitude(below) : yarn.magnitude(1);
        return given.positive("attention_factor", implied);
    }

    private static double unlessZero(Settings given, String key, double usual) {
        return given.number(key, 0) == 0 ? usual : given.positive(key);
    }

    private static TransformersRope of(Settings json, float[] frequencies, double magnitude, int contextLength) {
        return new TransformersRope(
                RopeFrequencies.rope(json, frequencies, magnitude, Rope.Pairing.HALVES), contextLength);
    }
}
