package dev.lungo.models;

import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.models.RopeFrequencies.Yarn;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.ModelFamily;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a {@link Config} from the keys under a GGUF file's architecture. Any key that it does not know must be off. */
record GgufConfig(Path path, Settings model, Map<String, StoredTensor> tensors) {
    private static final Set<String> KNOWN = Set.of(
            "block_count",
            "context_length",
            "embedding_length",
            "feed_forward_length",
            "attention.head_count",
            "attention.head_count_kv",
            "attention.key_length",
            "attention.value_length",
            "attention.causal",
            "attention.layer_norm_epsilon",
            "attention.layer_norm_rms_epsilon",
            "attention.sliding_window",
            "attention.sliding_window_pattern",
            // These two do not bear on the logits.
            "vocab_size",
            "pooling_type");

    private static final Set<String> KNOWN_ROPE = Set.of(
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

    Config read(ModelFamily family) {
        boolean rotary = !family.learnsPositions();
        for (String key : model.keys()) {
            if (!KNOWN.contains(key) && !(rotary && KNOWN_ROPE.contains(key))) {
                model.requireOff(key);
            }
        }
        model.requireOneOf("attention.causal", true);
        int width = model.size("embedding_length", Tensor.MAX_WIDTH);
        int heads = model.size("attention.head_count", Config.MAX_HEADS);
        int headSize = HeadSize.read(model, "attention.key_length", width / heads, rotary);
        model.requireOneOf("attention.value_length", headSize);
        int context = model.size("context_length", Config.MAX_CONTEXT);
        return new Config(
                vocabulary(),
                width,
                heads,
                model.size("attention.head_count_kv", heads, heads),
                headSize,
                model.size("feed_forward_length", Tensor.MAX_WIDTH),
                isYarn() ? yarn(context).contextLength(context) : context,
                (float) model.positive(rotary ? "attention.layer_norm_rms_epsilon" : "attention.layer_norm_epsilon"),
                rotary ? rope(headSize, context, family.ggufPairing()) : Config.NO_ROPE,
                masks(model.size("block_count", Config.MAX_LAYERS)),
                biased(family),
                true); // GGUF says that a head is tied by leaving it out.
    }

    private int vocabulary() {
        StoredTensor embedding = tensors.get("token_embd.weight");
        if (embedding == null) {
            throw new ModelFileException(
                    tensors.isEmpty()
                            ? path + " holds no weights. Give the file of a whole model."
                            : path + " has no tensor token_embd.weight. Download or convert the model again.");
        }
        return CheckpointWeights.mapped(path, embedding).rows();
    }

    /** GGUF has no setting for biases: a product has one if the file holds it. */
    private Set<String> biased(ModelFamily family) {
        Set<String> biased = new HashSet<>(family.biased());
        for (String name : tensors.keySet()) {
            if (name.endsWith(".bias") && !name.endsWith("_norm.bias")) {
                String layer = TensorNames.layer(name);
                biased.addAll(layer.equals("attn_qkv") ? List.of("attn_q", "attn_k", "attn_v") : List.of(layer));
            }
        }
        return biased;
    }

    private List<Mask> masks(int layers) {
        String pattern = "attention.sliding_window_pattern";
        byte[] slides = model.has(pattern) ? GgufArray.flags(model, pattern) : null;
        if (slides != null && slides.length != layers) {
            throw model.expected(pattern, "a list of " + layers);
        }
        int window = model.has("attention.sliding_window") || slides != null
                ? model.integer("attention.sliding_window", 0, Integer.MAX_VALUE)
                : 0;
        List<Mask> masks = new ArrayList<>();
        for (int i = 0; i < layers; i++) {
            masks.add(window > 0 && (slides == null || slides[i] != 0) ? new Mask(window) : Mask.CAUSAL);
        }
        return masks;
    }

    private Rope rope(int headSize, int context, Rope.Pairing pairing) {
        model.requireOneOf("rope.dimension_count", headSize);
        model.requireOneOf("rope.scaling.type", "none", "linear", "yarn");
        RopeFrequencies plain = new RopeFrequencies(model.positive("rope.freq_base", 10_000), headSize);
        float[] frequencies = isYarn() ? plain.yarn(yarn(context)) : plain.linear(factor());
        StoredTensor stored = tensors.get(TensorNames.ROPE_FACTORS);
        if (stored != null) {
            MappedWeight divisors = CheckpointWeights.mapped(path, stored);
            if (divisors.rows() != 1 || divisors.columns() != frequencies.length) {
                throw model.invalid("tensor %s should hold %d numbers".formatted(stored.name(), frequencies.length));
            }
            float[] values = BlockDecoder.decode(divisors);
            for (int pair = 0; pair < frequencies.length; pair++) {
                frequencies[pair] /= values[pair];
            }
        }
        double magnitude = (isYarn() ? yarnMagnitude(context) : 1) * model.positive("rope.scaling.attn_factor", 1);
        return RopeFrequencies.rope(model, frequencies, magnitude, pairing);
    }

    /** A factor without a type is linear, and a factor of zero is none. */
    private double factor() {
        double factor = model.number("rope.scaling.factor", model.number("rope.scale_linear", 0));
        return factor == 0 || model.string("rope.scaling.type", "linear").equals("none") ? 1 : factor;
    }

    private boolean isYarn() {
        return model.string("rope.scaling.type", "linear").equals("yarn");
    }

    private Yarn yarn(int context) {
        model.requireOneOf("rope.scaling.yarn_ext_factor", 1);
        return new Yarn(
                factor(),
                model.size("rope.scaling.original_context_length", Config.MAX_CONTEXT, context),
                model.positive("rope.scaling.yarn_beta_fast", Yarn.BETA_FAST),
                model.positive("rope.scaling.yarn_beta_slow", Yarn.BETA_SLOW),
                model.flag("rope.scaling.yarn_truncate", true));
    }

    /**
     * The converter writes this key from {@code attention_factor}, which replaces the magnitude and is at least 1 in
     * practice, and also from {@code attn_factor}, on whose meaning engines disagree.
     */
    private double yarnMagnitude(int context) {
        String key = "rope.scaling.yarn_attn_factor";
        double magnitude = model.positive(key, yarn(context).magnitude(1));
        if (magnitude < 1) {
            throw model.unsupported(key, "Convert the model again without attn_factor in its config.json.");
        }
        return magnitude;
    }
}
