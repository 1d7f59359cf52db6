package dev.lungo.models;

import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.models.RopeFrequencies.Yarn;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.ModelFamily;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rotations that a GGUF file asks for, and the context over which they hold. */
final class GgufRope {
    private static final String DIVISORS = "rope_freqs.weight";
    private static final String SHORT_DIVISORS = "rope_factors_short.weight";
    private static final String LONG_DIVISORS = "rope_factors_long.weight";
    static final Set<String> TENSORS = Set.of(DIVISORS, SHORT_DIVISORS, LONG_DIVISORS);

    private static final Set<String> KEYS = Set.of(
            // Text has the same position in every section.
            "rope.dimension_sections",
            "rope.freq_base_swa",
            "rope.dimension_count",
            "rope.freq_base",
            "rope.scale_linear",
            "rope.scaling.type",
            "rope.scaling.factor",
            "rope.scaling.attn_factor",
            "rope.scaling.original_context_length",
            "rope.scaling.finetuned",
            "rope.scaling.yarn_attn_factor",
            "rope.scaling.yarn_beta_fast",
            "rope.scaling.yarn_beta_slow",
            "rope.scaling.yarn_ext_factor",
            "rope.scaling.yarn_truncate");

    private final Path path;
    private final Settings model;
    private final Map<String, StoredTensor> tensors;
    private final ModelFamily family;
    private final String kind;
    private final boolean beyondUsual;
    private final int context;
    /** Layers that rotate alike share one object, and so one table. */
    private final Map<List<?>, Rope> made = new HashMap<>();

    GgufRope(Path path, Settings model, Map<String, StoredTensor> tensors, ModelFamily family, boolean beyondUsual) {
        this.path = path;
        this.model = model;
        this.tensors = tensors;
        this.family = family;
        this.beyondUsual = beyondUsual;
        kind = family.architecture();
        context = model.size("context_length", Config.MAX_CONTEXT);
    }

    static boolean isKey(String key) {
        return KEYS.contains(key);
    }

    Config.Lengths lengths() {
        if (tensors.containsKey(LONG_DIVISORS)) {
            return new Config.Lengths(context, model.size("rope.scaling.original_context_length", context));
        }
        return new Config.Lengths(!family.learnsPositions() && isYarn() ? yarn().contextLength(context) : context);
    }

    /** Only in Gemma do windowed layers rotate otherwise than the rest. */
    Rope of(boolean windowed, int headSize) {
        boolean local = windowed && kind.startsWith("gemma");
        return made.computeIfAbsent(List.of(local, headSize), _ -> local ? local(headSize) : global(headSize));
    }

    private Rope local(int headSize) {
        model.requireOneOf("rope.dimension_count_swa", headSize);
        return RopeFrequencies.rope(
                model,
                new RopeFrequencies(model.positive("rope.freq_base_swa", 10_000), headSize).linear(1),
                1,
                family.ggufPairing());
    }

    private Rope global(int headSize) {
        int rotated = kind.equals("phi3") || kind.startsWith("qwen35")
                ? model.size("rope.dimension_count", headSize, headSize)
                : headSize;
        model.requireOneOf("rope.dimension_count", rotated - rotated % 2);
        model.requireOneOf("rope.scaling.type", "none", "linear", "yarn");
        RopeFrequencies plain = new RopeFrequencies(model.positive("rope.freq_base", 10_000), rotated);
        float[] frequencies = isYarn() ? plain.yarn(yarn()) : plain.linear(factor());
        StoredTensor stored = tensors.getOrDefault(beyondUsual ? LONG_DIVISORS : SHORT_DIVISORS, tensors.get(DIVISORS));
        if (stored != null) {
            MappedWeight divisors = StoredWeights.mapped(path, stored);
            if (divisors.rows() != 1 || divisors.columns() != frequencies.length) {
                throw model.invalid("tensor %s should hold %d numbers".formatted(stored.name(), frequencies.length));
            }
            float[] values = BlockDecoder.decode(divisors);
            for (int pair = 0; pair < frequencies.length; pair++) {
                frequencies[pair] /= values[pair];
            }
        }
        double magnitude = (isYarn() ? yarnMagnitude() : 1) * model.positive("rope.scaling.attn_factor", 1);
        return RopeFrequencies.rope(model, frequencies, magnitude, family.ggufPairing());
    }

    /** A factor without a type is linear, and a factor of zero is none. */
    private double factor() {
        double factor = model.number("rope.scaling.factor", model.number("rope.scale_linear", 0));
        return factor == 0 || model.string("rope.scaling.type", "linear").equals("none") ? 1 : factor;
    }

    private boolean isYarn() {
        return model.string("rope.scaling.type", "linear").equals("yarn");
    }

    private Yarn yarn() {
        model.requireOneOf("rope.scaling.yarn_ext_factor", 1);
        return new Yarn(
                factor(),
                model.size("rope.scaling.original_context_length", Config.MAX_CONTEXT, context),
                model.positive("rope.scaling.yarn_beta_fast", Yarn.BETA_FAST),
                model.positive("rope.scaling.yarn_beta_slow", Yarn.BETA_SLOW),
                // gpt-oss does not truncate, and its files are older than the key.
                model.flag("rope.scaling.yarn_truncate", !kind.equals("gpt-oss")));
    }

    /**
     * The converter writes this key from {@code attention_factor}, which replaces the magnitude and is at least 1 in
     * practice, and also from {@code attn_factor}, on whose meaning engines disagree.
     */
    private double yarnMagnitude() {
        String key = "rope.scaling.yarn_attn_factor";
        double magnitude = model.positive(key, yarn().magnitude(1));
        if (magnitude < 1) {
            throw model.unsupported(key, "Convert the model again without attn_factor in its config.json.");
        }
        return magnitude;
    }
}
