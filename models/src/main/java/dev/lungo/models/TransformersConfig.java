package dev.lungo.models;

import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.Layer;
import dev.lungo.models.family.ModelFamily;
import dev.lungo.models.family.Purpose;
import dev.lungo.models.family.Tweaks;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads a {@link Config} from {@code config.json}. Absent options have the defaults of {@code transformers}. */
record TransformersConfig(Settings json, String kind, Purpose purpose) {
    /** The file also holds training options and notes, so what changes the logits is refused by name. */
    private static final List<String> NOT_IMPLEMENTED = List.of(
            "num_experts",
            "num_local_experts",
            "n_routed_experts",
            "add_cross_attention",
            "is_encoder_decoder",
            "use_bidirectional_attention",
            "attention_chunk_size",
            "dual_chunk_attention_config",
            "attn_logit_softcapping",
            "final_logit_softcapping",
            "clip_qkv",
            "alibi",
            "rope_interleaved",
            "no_rope_layers",
            "per_layer_config",
            "pruned_heads",
            "scale_attn_by_inverse_layer_idx",
            "reorder_and_upcast_attn",
            "is_decoder");

    /** One name for the values of {@code model_type} that have the same text model. */
    static String kind(String modelType) {
        return modelType.replaceFirst("_text$", "").replace("_unified", "").replace("xlm-", "");
    }

    Config read(ModelFamily family, boolean beyondUsual) {
        for (String key : List.of("quantization_config", "quantization", "compression_config")) {
            boolean readable = kind.equals("gpt_oss")
                    && json.get(key) instanceof Map<?, ?> method
                    && "mxfp4".equals(method.get("quant_method"));
            if (json.has(key) && !readable) {
                throw json.unsupported(key, "Use a GGUF file, or quantise the original model as it loads.");
            }
        }
        json.requireOneOf("is_causal", !family.isEncoder());
        Config config = family.isEncoder()
                ? encoder(family)
                : kind.equals("gpt2") ? gpt2(family) : rotaryDecoder(family, beyondUsual);
        NOT_IMPLEMENTED.stream()
                .filter(key -> family.isEncoder() || !key.equals("is_decoder"))
                .forEach(json::requireOffUnlessRead);
        return config;
    }

    private Config gpt2(ModelFamily family) {
        json.requireOneOf("activation_function", "gelu_new", "gelu_pytorch_tanh", "gelu_fast");
        json.requireOneOf("scale_attn_weights", true);
        int width = json.size(eitherKey("hidden_size", "n_embd"), Tensor.MAX_WIDTH / 4);
        return new Config(
                json.size("vocab_size", Tensor.MAX_WIDTH),
                width,
                new Config.Lengths(
                        json.size(eitherKey("max_position_embeddings", "n_positions"), Config.MAX_CONTEXT, 1024)),
                (float) json.number("layer_norm_epsilon", 1e-5),
                plainLayers(width, json.size("n_inner", Tensor.MAX_WIDTH, 4 * width), Mask.CAUSAL),
                family.biased(),
                json.flag("tie_word_embeddings", true),
                Tweaks.NONE,
                purpose);
    }

    /** RoBERTa counts its positions from the one after its padding token's id. */
    private Config encoder(ModelFamily family) {
        json.requireOneOf("hidden_act", "gelu");
        json.requireOneOf("position_embedding_type", "absolute");
        int width = json.size("hidden_size", Tensor.MAX_WIDTH);
        int skipped = kind.equals("roberta")
                ? 1 + (json.has("pad_token_id") ? json.integer("pad_token_id", 0, Tensor.MAX_WIDTH) : 1)
                : 0;
        return new Config(
                json.size("vocab_size", Tensor.MAX_WIDTH),
                width,
                new Config.Lengths(json.integer("max_position_embeddings", skipped + 1, Config.MAX_CONTEXT) - skipped),
                (float) json.number("layer_norm_eps", 1e-12),
                plainLayers(width, json.size("intermediate_size", Tensor.MAX_WIDTH), Mask.BIDIRECTIONAL),
                family.biased(),
                false,
                Tweaks.segments(json.size("type_vocab_size", Tensor.MAX_WIDTH, 2)),
                purpose);
    }

    private List<Layer> plainLayers(int width, int feedForwardWidth, Mask mask) {
        int heads = json.size(eitherKey("num_attention_heads", "n_head"), Config.MAX_HEADS);
        int headSize = HeadSize.read(json, "head_dim", width / heads, false);
        return IntStream.range(0, json.size(eitherKey("num_hidden_layers", "n_layer"), Config.MAX_LAYERS))
                .mapToObj(i -> new Layer(
                        i,
                        heads,
                        heads,
                        headSize,
                        mask,
                        Config.NO_ROPE,
                        (float) (1 / Math.sqrt(headSize)),
                        i,
                        false,
                        Optional.empty(),
                        feedForwardWidth,
                        Optional.empty()))
                .toList();
    }

    private Config rotaryDecoder(ModelFamily family, boolean beyondUsual) {
        if (kind.startsWith("gemma")) {
            json.requireOneOf("hidden_activation", "gelu_pytorch_tanh");
            json.requireOneOf("use_bidirectional_attention", false, "vision");
        } else {
            json.requireOneOf("hidden_act", "silu", "swish");
        }
        int width = json.size("hidden_size", Tensor.MAX_WIDTH);
        TransformersLayers layers = new TransformersLayers(json, kind, beyondUsual);
        return new Config(
                json.size("vocab_size", Tensor.MAX_WIDTH),
                width,
                layers.lengths(),
                (float) json.number("rms_norm_eps", 1e-6),
                layers.all(),
                biased(family),
                json.flag("tie_word_embeddings", false),
                tweaks(width),
                purpose);
    }

    private Tweaks tweaks(int width) {
        String perLayer = "hidden_size_per_layer_input";
        return switch (kind) {
            case "granite" ->
                Tweaks.scales(
                        json.positive("embedding_multiplier", 1),
                        json.positive("residual_multiplier", 1),
                        json.positive("logits_scaling", 1));
            case "gemma3", "gemma4" ->
                Tweaks.gemma(
                        width,
                        json.number("final_logit_softcapping", 0),
                        json.has(perLayer) ? json.integer(perLayer, 0, Tensor.MAX_WIDTH) : 0);
            case "gpt_oss" ->
                Tweaks.gating(
                        new Op.ClampedGate((float) json.positive("swiglu_alpha", Tweaks.CLAMPED_GATE.slope()), (float)
                                json.positive("swiglu_limit", Tweaks.CLAMPED_GATE.limit())));
            default -> Tweaks.NONE;
        };
    }

    /** The biases of Qwen2 are fixed, though some of its files carry {@code attention_bias}. */
    private Set<String> biased(ModelFamily family) {
        Set<String> biased = new HashSet<>(family.biased());
        if (!kind.equals("qwen2") && json.flag("attention_bias", false)) {
            biased.addAll(List.of("attn_q", "attn_k", "attn_v", "attn_output"));
        }
        if (json.flag("mlp_bias", false)) {
            biased.addAll(List.of("ffn_gate", "ffn_up", "ffn_down"));
        }
        return biased;
    }

    private String eitherKey(String alias, String key) {
        return json.has(alias) || !kind.equals("gpt2") ? alias : key;
    }
}
