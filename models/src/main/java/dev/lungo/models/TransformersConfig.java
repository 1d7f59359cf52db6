package dev.lungo.models;

import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.models.family.Config;
import dev.lungo.models.family.ModelFamily;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads a {@link Config} from {@code config.json}. Absent options have the defaults of {@code transformers}. */
record TransformersConfig(Settings json, String modelType) {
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
            "reorder_and_upcast_attn");

    Config read(ModelFamily family) {
        for (String key : List.of("quantization_config", "quantization", "compression_config")) {
            if (json.has(key)) {
                throw json.unsupported(key, "Use a GGUF file, or quantise the original model as it loads.");
            }
        }
        NOT_IMPLEMENTED.forEach(json::requireOff);
        json.requireOneOf("is_causal", true);
        return modelType.equals("gpt2") ? gpt2(family) : rotaryDecoder(family);
    }

    private Config gpt2(ModelFamily family) {
        json.requireOneOf("activation_function", "gelu_new", "gelu_pytorch_tanh", "gelu_fast");
        json.requireOneOf("scale_attn_weights", true);
        int width = json.size(eitherKey("hidden_size", "n_embd"), Tensor.MAX_WIDTH / 4);
        int heads = json.size(eitherKey("num_attention_heads", "n_head"), Config.MAX_HEADS);
        int layers = json.size(eitherKey("num_hidden_layers", "n_layer"), Config.MAX_LAYERS);
        return new Config(
                json.size("vocab_size", Tensor.MAX_WIDTH),
                width,
                heads,
                heads,
                HeadSize.read(json, "head_dim", width / heads, false),
                json.size("n_inner", Tensor.MAX_WIDTH, 4 * width),
                json.size(eitherKey("max_position_embeddings", "n_positions"), Config.MAX_CONTEXT, 1024),
                (float) json.number("layer_norm_epsilon", 1e-5),
                Config.NO_ROPE,
                Collections.nCopies(layers, Mask.CAUSAL),
                family.biased(),
                json.flag("tie_word_embeddings", true));
    }

    private Config rotaryDecoder(ModelFamily family) {
        json.requireOneOf("hidden_act", "silu", "swish");
        int width = json.size("hidden_size", Tensor.MAX_WIDTH);
        int heads = json.size("num_attention_heads", Config.MAX_HEADS);
        int headSize = HeadSize.read(json, "head_dim", modelType.equals("qwen3") ? 128 : width / heads, true);
        int usualContext = switch (modelType) {
            case "llama" -> 2048;
            case "mistral" -> 131_072;
            default -> 32_768;
        };
        TransformersRope rope = TransformersRope.read(
                json, headSize, json.size("max_position_embeddings", Config.MAX_CONTEXT, usualContext));
        return new Config(
                json.size("vocab_size", Tensor.MAX_WIDTH),
                width,
                heads,
                json.size("num_key_value_heads", heads, heads),
                headSize,
                json.size("intermediate_size", Tensor.MAX_WIDTH),
                rope.contextLength(),
                (float) json.number("rms_norm_eps", 1e-6),
                rope.rope(),
                masks(json.size("num_hidden_layers", Config.MAX_LAYERS)),
                biased(family),
                json.flag("tie_word_embeddings", false));
    }

    /** The biases of Qwen2 are fixed, though some of its files carry {@code attention_bias}. */
    private Set<String> biased(ModelFamily family) {
        Set<String> biased = new HashSet<>(family.biased());
        if (!modelType.equals("qwen2") && json.flag("attention_bias", false)) {
            biased.addAll(List.of("attn_q", "attn_k", "attn_v", "attn_output"));
        }
        if (json.flag("mlp_bias", false)) {
            biased.addAll(List.of("ffn_gate", "ffn_up", "ffn_down"));
        }
        return biased;
    }

    /** Mistral's window covers every layer; Qwen's must be switched on, and spares the first layers; Llama has none. */
    private List<Mask> masks(int layers) {
        boolean mistral = modelType.equals("mistral");
        boolean windowed = !modelType.equals("llama")
                && (mistral || json.flag("use_sliding_window", false))
                && !json.isExplicitlyNull("sliding_window");
        Mask window = windowed ? new Mask(json.size("sliding_window", Integer.MAX_VALUE, 4096)) : Mask.CAUSAL;
        List<Mask> masks = new ArrayList<>();
        if (!json.has("layer_types")) {
            int spared = mistral || !windowed
                    ? 0
                    : json.has("max_window_layers") ? json.integer("max_window_layers", 0, Integer.MAX_VALUE) : 28;
            for (int i = 0; i < layers; i++) {
                masks.add(i < spared ? Mask.CAUSAL : window);
            }
            return masks;
        }
        if (!(json.get("layer_types") instanceof List<?> types) || types.size() != layers) {
            throw json.expected("layer_types", "a list of " + layers);
        }
        for (Object type : types) {
            boolean slides = windowed && "sliding_attention".equals(type);
            if (!slides && !"full_attention".equals(type)) {
                throw json.unsupported(
                        "layer_types", "Supported: full_attention, and sliding_attention where a window is in use.");
            }
            masks.add(slides ? window : Mask.CAUSAL);
        }
        return masks;
    }

    private String eitherKey(String alias, String key) {
        return json.has(alias) ? alias : key;
    }
}
