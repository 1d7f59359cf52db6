package dev.lungo.models;

import dev.lungo.models.family.Config;
import dev.lungo.models.family.Purpose;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a file calls the tensors that families know by GGUF's names.
 *
 * @param kind the {@link TransformersConfig#kind} of a folder, or empty for GGUF
 * @param layers by a layer's name, or by that and a suffix where the stored name has another. A bar separates
 *     alternatives, # stands for an expert's number, and a leading slash leaves out the body's prefix
 */
record TensorNames(String kind, String bodyPrefix, String blockPrefix, Map<String, String> layers) {
    private static final String DECODER = """
            token_embd embed_tokens
            attn_norm input_layernorm
            attn_q self_attn.q_proj
            attn_k self_attn.k_proj
            attn_v self_attn.v_proj
            attn_q_norm self_attn.q_norm
            attn_k_norm self_attn.k_norm
            attn_sinks.weight self_attn.sinks
            attn_output self_attn.o_proj
            ffn_norm post_attention_layernorm
            post_attention_norm post_attention_layernorm
            ffn_gate mlp.gate_proj
            ffn_up mlp.up_proj
            ffn_down mlp.down_proj
            ffn_gate_inp mlp.gate|block_sparse_moe.gate|mlp.router
            ffn_gate_exps mlp.experts.#.gate_proj|block_sparse_moe.experts.#.w1
            ffn_up_exps mlp.experts.#.up_proj|block_sparse_moe.experts.#.w3
            ffn_down_exps.weight mlp.experts.#.down_proj.weight|block_sparse_moe.experts.#.w2.weight|mlp.experts.down_proj
            ffn_down_exps.bias mlp.experts.down_proj_bias
            ffn_gate_up_exps.weight mlp.experts.gate_up_proj
            ffn_gate_up_exps.bias mlp.experts.gate_up_proj_bias
            output_norm norm
            output /lm_head|/language_model.lm_head
            cls.output /score
            """;
    private static final String PHI = """
            attn_qkv self_attn.qkv_proj
            ffn_gate_up mlp.gate_up_proj
            """;
    private static final String QWEN35 = """
            attn_qkv linear_attn.in_proj_qkv
            attn_gate linear_attn.in_proj_z
            ssm_beta linear_attn.in_proj_b
            ssm_alpha linear_attn.in_proj_a
            ssm_conv1d linear_attn.conv1d
            ssm_a linear_attn.A_log
            ssm_dt.bias linear_attn.dt_bias
            ssm_norm linear_attn.norm
            ssm_out linear_attn.out_proj
            ffn_gate_shexp mlp.shared_expert.gate_proj
            ffn_up_shexp mlp.shared_expert.up_proj
            ffn_down_shexp mlp.shared_expert.down_proj
            ffn_gate_inp_shexp mlp.shared_expert_gate
            """;
    private static final String GEMMA = """
            ffn_norm pre_feedforward_layernorm
            post_ffw_norm post_feedforward_layernorm
            pre_ffw_norm_2 pre_feedforward_layernorm_2
            post_ffw_norm_1 post_feedforward_layernorm_1
            post_ffw_norm_2 post_feedforward_layernorm_2
            ffn_gate_inp router.proj
            ffn_gate_inp.scale router.scale
            ffn_down_exps.scale router.per_expert_scale
            ffn_down_exps.weight experts.down_proj
            ffn_gate_up_exps.weight experts.gate_up_proj
            per_layer_token_embd embed_tokens_per_layer
            per_layer_model_proj per_layer_model_projection
            per_layer_proj_norm per_layer_projection_norm
            inp_gate per_layer_input_gate
            proj per_layer_projection
            post_norm post_per_layer_input_norm
            layer_output_scale.weight layer_scalar
            """;
    private static final String GPT2 = """
            token_embd wte
            position_embd wpe
            attn_norm ln_1
            attn_qkv attn.c_attn
            attn_output attn.c_proj
            ffn_norm ln_2
            ffn_up mlp.c_fc
            ffn_down mlp.c_proj
            output_norm ln_f
            output /lm_head
            """;
    private static final String BERT = """
            token_embd embeddings.word_embeddings
            position_embd embeddings.position_embeddings
            token_types embeddings.token_type_embeddings
            token_embd_norm embeddings.LayerNorm
            attn_q attention.self.query
            attn_k attention.self.key
            attn_v attention.self.value
            attn_output attention.output.dense
            attn_output_norm attention.output.LayerNorm
            ffn_up intermediate.dense
            ffn_down output.dense
            layer_output_norm output.LayerNorm
            cls /classifier.dense|pooler.dense
            cls.output /classifier.out_proj|/classifier
            """;

    /** A model that was saved without its head has none. */
    private static final List<String> BODIES = List.of(
            "model.language_model.",
            "language_model.model.",
            "language_model.",
            "model.",
            "transformer.",
            "bert.",
            "roberta.");

    static TensorNames ofGguf(String architecture) {
        // Phi-3's ffn_up holds its gate too.
        return new TensorNames(
                "",
                "",
                "blk.",
                architecture.equals("phi3") ? table("ffn_gate_up ffn_up\nffn_up ffn_up_alone") : Map.of());
    }

    static TensorNames ofTransformers(String kind, Set<String> stored) {
        String body = BODIES.stream()
                .filter(prefix -> stored.stream().anyMatch(name -> name.startsWith(prefix)))
                .findFirst()
                .orElse("");
        return switch (kind) {
            case "gpt2" -> new TensorNames(kind, body, "h.", table(GPT2));
            case "bert", "roberta" -> new TensorNames(kind, body, "encoder.layer.", table(BERT));
            case "phi3" -> new TensorNames(kind, body, "layers.", table(DECODER + PHI));
            case "qwen3_5", "qwen3_5_moe" -> new TensorNames(kind, body, "layers.", table(DECODER + QWEN35));
            case "gemma3", "gemma4" -> new TensorNames(kind, body, "layers.", table(DECODER + GEMMA));
            default -> new TensorNames(kind, body, "layers.", table(DECODER));
        };
    }

    /** The names that the file might have for it, with # for an expert's number. None if the format has no such tensor. */
    List<String> stored(TensorName name) {
        String whole = layers.get(name.layer() + name.suffix());
        String layer = whole != null ? whole : layers.get(name.layer());
        List<String> names = new ArrayList<>();
        for (String own : layer != null
                ? List.of(layer.split("\\|", -1))
                : isGguf() ? List.of(name.layer()) : List.<String>of()) {
            String path = own.startsWith("/")
                    ? own.substring(1)
                    : bodyPrefix + (name.block() < 0 ? "" : blockPrefix + name.block() + ".") + own;
            names.add(whole != null ? path : path + name.suffix());
            if (own.endsWith("LayerNorm")) {
                names.add(path + (name.isBias() ? ".beta" : ".gamma"));
            }
        }
        return names;
    }

    boolean isGguf() {
        return kind.isEmpty();
    }

    /** Whether a stored tensor has no part in this model's results for text. */
    boolean isSpare(String stored, Config config) {
        boolean generates = config.purpose() instanceof Purpose.Generate;
        if (isGguf()) {
            TensorName name = TensorName.parse(stored);
            return (!generates && stored.equals("output.weight"))
                    || (config.purpose() instanceof Purpose.Embed
                            && name.layer().startsWith("cls"))
                    || borrows(config, name.block(), name.layer().matches("attn_[kv](_norm)?"));
        }
        Matcher keys =
                Pattern.compile("layers\\.(\\d{1,9})\\.self_attn\\.[kv]_").matcher(stored);
        boolean isHead = stored.contains("lm_head.");
        return isRecomputed(stored)
                // Layers that guess several tokens ahead, and the towers that see and hear.
                || stored.startsWith("mtp.")
                || (bodyPrefix.contains("language_model") && !stored.startsWith(bodyPrefix) && !isHead)
                || (!generates && (isHead || stored.startsWith("cls.") || stored.startsWith(bodyPrefix + "pooler.")))
                || (keys.find() && borrows(config, Integer.parseInt(keys.group(1)), true));
    }

    private static boolean borrows(Config config, int block, boolean isKeyOrValue) {
        return isKeyOrValue
                && block >= 0
                && block < config.layers().size()
                && config.layers().get(block).keysFrom() != block;
    }

    /** Masks and tables that old versions of {@code transformers} saved. */
    private static boolean isRecomputed(String stored) {
        return Stream.of(".rotary_emb.inv_freq", ".attn.bias", ".attn.masked_bias", "embeddings.position_ids")
                .anyMatch(stored::endsWith);
    }

    /** Later lines win. */
    private static Map<String, String> table(String lines) {
        return lines.lines()
                .map(line -> line.split(" ", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (_, later) -> later));
    }
}
