package dev.lungo.models;

import dev.lungo.graph.ir.Pooling;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.Layer;
import dev.lungo.models.family.ModelFamily;
import dev.lungo.models.family.Purpose;
import dev.lungo.models.family.Tweaks;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a {@link Config} from the keys under a GGUF file's architecture. Any key that it has no use for must be off. */
record GgufConfig(Path path, Settings model, Map<String, StoredTensor> tensors) {
    private static final List<Pooling> POOLINGS = List.of(Pooling.MEAN, Pooling.FIRST, Pooling.LAST);
    private static final int RANK_POOLING = 4;
    /** These do not bear on the logits of text. */
    private static final Set<String> NOTES = Set.of(
            "vocab_size",
            "classifier.output_labels",
            "attention.layer_norm_epsilon",
            "attention.layer_norm_rms_epsilon");

    Config read(ModelFamily family, boolean beyondUsual) {
        model.requireOneOf("attention.causal", !family.isEncoder());
        int width = model.size("embedding_length", Tensor.MAX_WIDTH);
        GgufRope ropes = new GgufRope(path, model, tensors, family, beyondUsual);
        List<Layer> layers = new GgufLayers(model, family, tensors.keySet(), ropes).all();
        Config config = new Config(
                rows("token_embd.weight"),
                width,
                ropes.lengths(),
                (float) model.positive(
                        family.learnsPositions() ? "attention.layer_norm_epsilon" : "attention.layer_norm_rms_epsilon"),
                layers,
                biased(family),
                true, // GGUF says that a head is tied by leaving it out.
                tweaks(family, width),
                purpose(family));
        model.keys().stream()
                .filter(key -> !NOTES.contains(key) && !(!family.learnsPositions() && GgufRope.isKey(key)))
                .forEach(model::requireOffUnlessRead);
        return config;
    }

    /** Whether a tensor is read with the settings, or belongs to a layer that only guesses ahead. */
    boolean isSpare(String name, Config config) {
        int block = TensorName.parse(name).block();
        return (GgufRope.TENSORS.contains(name)
                        && config.layers().stream()
                                .anyMatch(layer -> layer.rope().rotatedElements() > 0))
                || (block >= config.layers().size() && block < model.size("block_count", Config.MAX_LAYERS));
    }

    private Tweaks tweaks(ModelFamily family, int width) {
        String perLayer = "embedding_length_per_layer_input";
        return switch (family.architecture()) {
            case "granite" ->
                Tweaks.scales(
                        model.positive("embedding_scale", 1),
                        model.positive("residual_scale", 1),
                        model.positive("logit_scale", 1));
            case "gemma3" -> Tweaks.gemma(width, model.number("final_logit_softcapping", 0), 0);
            case "gemma4" ->
                Tweaks.gemma(
                        width,
                        model.number("final_logit_softcapping", 0),
                        model.has(perLayer) ? model.integer(perLayer, 0, Tensor.MAX_WIDTH) : 0);
            case "gpt-oss" -> Tweaks.gating(Tweaks.CLAMPED_GATE);
            case "bert" -> Tweaks.segments(rows("token_types.weight"));
            default -> Tweaks.NONE;
        };
    }

    /** The file does not say what follows the pooling, so vectors get unit length and scores become probabilities, as is usual. */
    private Purpose purpose(ModelFamily family) {
        int pooling = model.has("pooling_type") ? model.integer("pooling_type", 0, RANK_POOLING) : 0;
        if (pooling == RANK_POOLING || (pooling == 0 && tensors.containsKey("cls.output.weight"))) {
            int labels = rows("cls.output.weight");
            if (labels > (family.judges() ? 2 : 1)) {
                throw model.invalid("the classifier has %,d labels, but Lungo runs only rerankers, which have one"
                        .formatted(labels));
            }
            return new Purpose.Rank(labels, true);
        }
        return pooling == 0 && !family.isEncoder()
                ? new Purpose.Generate()
                : new Purpose.Embed(POOLINGS.get(Math.max(0, pooling - 1)), true, "", false);
    }

    private int rows(String name) {
        StoredTensor tensor = tensors.get(name);
        if (tensor == null) {
            throw new ModelFileException(
                    tensors.isEmpty()
                            ? path + " holds no weights. Give the file of a whole model."
                            : path + " has no tensor " + name + ". Download or convert the model again.");
        }
        return StoredWeights.mapped(path, tensor).rows();
    }

    /** GGUF has no setting for biases: a product has one if the file holds it. */
    private Set<String> biased(ModelFamily family) {
        Set<String> biased = new HashSet<>(family.biased());
        for (String name : tensors.keySet()) {
            if (name.endsWith(".bias") && !name.endsWith("_norm.bias")) {
                String layer = TensorName.parse(name).layer();
                biased.addAll(layer.equals("attn_qkv") ? List.of("attn_q", "attn_k", "attn_v") : List.of(layer));
            }
        }
        return biased;
    }
}
