package dev.lungo.models;

import static java.util.Map.entry;

import java.util.Map;
import java.util.Set;

/** What a file calls the tensors that families know by GGUF's names, such as {@code blk.0.attn_q.weight}. */
record TensorNames(String bodyPrefix, String blockPrefix, Map<String, String> layers, boolean transposesBlocks) {
    static final String ROPE_FACTORS = "rope_freqs.weight";
    static final TensorNames GGUF = new TensorNames("", "blk.", Map.of(), false);

    static TensorNames ofTransformers(String modelType, Set<String> stored) {
        if (modelType.equals("gpt2")) {
            Map<String, String> layers = Map.of(
                    "token_embd", "wte",
                    "position_embd", "wpe",
                    "attn_norm", "ln_1",
                    "attn_qkv", "attn.c_attn",
                    "attn_output", "attn.c_proj",
                    "ffn_norm", "ln_2",
                    "ffn_up", "mlp.c_fc",
                    "ffn_down", "mlp.c_proj",
                    "output_norm", "ln_f",
                    "output", "lm_head");
            return new TensorNames(prefixIfUsed("transformer.", stored), "h.", layers, true);
        }
        Map<String, String> layers = Map.ofEntries(
                entry("token_embd", "embed_tokens"),
                entry("attn_norm", "input_layernorm"),
                entry("attn_q", "self_attn.q_proj"),
                entry("attn_k", "self_attn.k_proj"),
                entry("attn_v", "self_attn.v_proj"),
                entry("attn_q_norm", "self_attn.q_norm"),
                entry("attn_k_norm", "self_attn.k_norm"),
                entry("attn_output", "self_attn.o_proj"),
                entry("ffn_norm", "post_attention_layernorm"),
                entry("ffn_gate", "mlp.gate_proj"),
                entry("ffn_up", "mlp.up_proj"),
                entry("ffn_down", "mlp.down_proj"),
                entry("output_norm", "norm"),
                entry("output", "lm_head"));
        return new TensorNames(prefixIfUsed("model.", stored), "layers.", layers, false);
    }

    /** The {@code attn_q} of {@code blk.0.attn_q.weight}. */
    static String layer(String name) {
        int end = name.lastIndexOf('.');
        return name.substring(name.lastIndexOf('.', end - 1) + 1, end);
    }

    /** Whether a stored tensor is a mask or a table that old versions of {@code transformers} saved, and all recompute. */
    static boolean isRecomputed(String stored) {
        return stored.endsWith(".rotary_emb.inv_freq")
                || stored.endsWith(".attn.bias")
                || stored.endsWith(".attn.masked_bias");
    }

    String stored(String name) {
        String layer = layer(name);
        String renamed = layers.getOrDefault(layer, layer) + name.substring(name.lastIndexOf('.'));
        if (name.startsWith("blk.")) {
            return bodyPrefix + blockPrefix + name.substring(4, name.indexOf('.', 4) + 1) + renamed;
        }
        return layer.equals("output") ? renamed : bodyPrefix + renamed;
    }

    /** Whether the format has a name for this layer. */
    boolean knows(String layer) {
        return layers.isEmpty() || layers.containsKey(layer);
    }

    /** A model that was saved without its head has no prefix. */
    private static String prefixIfUsed(String prefix, Set<String> stored) {
        for (String name : stored) {
            if (name.startsWith(prefix)) {
                return prefix;
            }
        }
        return "";
    }
}
