package dev.lungo.models;

import dev.lungo.graph.ir.Rope;
import dev.lungo.models.RopeFrequencies.Yarn;
import dev.lungo.models.family.Config;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The rotation that {@code config.json} asks for, and the context over which it holds. */
record TransformersRope(Rope rope, Config.Lengths lengths) {
    private static final String ORIGINAL_LENGTH = "original_max_position_embeddings";

    private static final String PARTIAL = "partial_rotary_factor";
    private static final Set<String> KNOWN = Set.of(
            "rope_type",
            "type",
            "rope_theta",
            PARTIAL,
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

    /** @param beyondUsual whether the context is longer than the one that LongRoPE's short factors are for */
    static TransformersRope read(Settings json, String kind, int headSize, int declaredLength, boolean beyondUsual) {
        // Model cards tell users to add rope_scaling, which must not hide the base that rope_parameters states.
        Settings stated = json.object("rope_parameters");
        double base = stated.positive("rope_theta", json.positive("rope_theta", 10_000));
        Settings given = parameters(json);
        if (!kind.equals("phi3") && !kind.startsWith("qwen3_5")) {
            json.requireOneOf(PARTIAL, 1);
            given.requireOneOf(PARTIAL, 1);
            return scaled(json, given, base, headSize, declaredLength, Set.of());
        }
        int rotated = (int) (headSize * given.positive(PARTIAL, stated.positive(PARTIAL, json.positive(PARTIAL, 1))));
        if (rotated < 2 || rotated > headSize || rotated % 2 != 0) {
            throw json.invalid("%s turns %,d elements of heads of %d".formatted(PARTIAL, rotated, headSize));
        }
        return kind.equals("phi3") && given.has("long_factor")
                ? longRope(
                        json,
                        given,
                        new RopeFrequencies(given.positive("rope_theta", base), rotated),
                        declaredLength,
                        beyondUsual)
                // Text has the same position in every section.
                : scaled(json, given, base, rotated, declaredLength, Set.of("mrope_section", "mrope_interleaved"));
    }

    /** Each type of layer has settings of its own. */
    static TransformersRope ofGemma(Settings json, String kind, String layerType, int headSize, int declaredLength) {
        boolean global = layerType.equals("full_attention");
        Settings stated = json.object("rope_parameters").object(layerType);
        Settings given = global ? json.object("rope_scaling").over(stated) : stated;
        double base = given.positive(
                "rope_theta", global ? json.positive("rope_theta", 1e6) : json.positive("rope_local_base_freq", 1e4));
        boolean usual = global && kind.equals("gemma4") && !json.has("rope_parameters");
        if (!usual && !"proportional".equals(given.get("rope_type"))) {
            given.requireOneOf(PARTIAL, 1);
            return scaled(json, given, base, headSize, declaredLength, Set.of());
        }
        float[] frequencies = new RopeFrequencies(base, headSize).linear(given.positive("factor", 1));
        int turning = (int) Math.min(frequencies.length, given.positive(PARTIAL, usual ? 0.25 : 1) * headSize / 2);
        Arrays.fill(frequencies, turning, frequencies.length, 0);
        return of(json, frequencies, 1, declaredLength);
    }

    private static TransformersRope longRope(
            Settings json, Settings given, RopeFrequencies plain, int declaredLength, boolean beyondUsual) {
        given.requireOneOf(given.has("rope_type") ? "rope_type" : "type", "longrope", "su", "yarn");
        int original = json.size(ORIGINAL_LENGTH, declaredLength);
        String key = beyondUsual ? "long_factor" : "short_factor";
        float[] frequencies = plain.linear(1);
        if (!(given.get(key) instanceof List<?> divisors) || divisors.size() != frequencies.length) {
            throw given.expected(key, "a list of %d numbers".formatted(frequencies.length));
        }
        for (int pair = 0; pair < frequencies.length; pair++) {
            frequencies[pair] /= divisors.get(pair) instanceof Number divisor ? divisor.floatValue() : Float.NaN;
        }
        double factor = Math.max(1, given.positive("factor", (double) declaredLength / original));
        double magnitude =
                given.positive("attention_factor", Math.sqrt(1 + StrictMath.log(factor) / StrictMath.log(original)));
        return new TransformersRope(
                RopeFrequencies.rope(json, frequencies, magnitude, Rope.Pairing.HALVES),
                new Config.Lengths(declaredLength, original));
    }

    private static TransformersRope scaled(
            Settings json, Settings given, double base, int rotated, int declaredLength, Set<String> notes) {
        String typeKey = given.has("rope_type") ? "rope_type" : "type";
        given.requireOneOf(typeKey, "default", "linear", "dynamic", "llama3", "yarn");
        given.keys().stream()
                .filter(key -> !KNOWN.contains(key) && !notes.contains(key))
                .forEach(given::requireOff);
        given.requireOneOf("extrapolation_factor", 1);
        RopeFrequencies plain = new RopeFrequencies(given.positive("rope_theta", base), rotated);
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
                RopeFrequencies.rope(json, frequencies, magnitude, Rope.Pairing.HALVES),
                new Config.Lengths(contextLength));
    }
}
