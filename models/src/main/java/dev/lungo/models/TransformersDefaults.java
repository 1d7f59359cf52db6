package dev.lungo.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.text.Json;
import java.util.Map;

/** What {@code transformers} assumes where a configuration is silent. A model that also sees often leaves out even its sizes. */
final class TransformersDefaults {
    private static final String GEMMA = """
            "hidden_size": 2304, "intermediate_size": 9216, "num_attention_heads": 8, "num_key_value_heads": 4,
            "head_dim": 256, "max_position_embeddings": 131072, "tie_word_embeddings": true,
            """;
    private static final String QWEN35 = """
            "head_dim": 256, "partial_rotary_factor": 0.25, "full_attention_interval": 4, "linear_conv_kernel_dim": 4,
            "linear_key_head_dim": 128, "linear_value_head_dim": 128, "linear_num_key_heads": 16,
            "linear_num_value_heads": 32
            """;

    private TransformersDefaults() {}

    static Map<?, ?> of(String modelType) {
        String members = switch (modelType.replaceFirst("_text$", "")) {
            case "llama", "granite" -> """
                "max_position_embeddings": 2048
                """;
            case "mistral" -> """
                "max_position_embeddings": 131072, "sliding_window": 4096
                """;
            case "mixtral" -> """
                "max_position_embeddings": 131072, "rope_theta": 1e6, "rms_norm_eps": 1e-5, "num_local_experts": 8,
                "num_experts_per_tok": 2
                """;
            case "qwen2" -> """
                "sliding_window": 4096
                """;
            case "qwen3" -> """
                "sliding_window": 4096, "head_dim": 128
                """;
            case "qwen3_moe" -> """
                "sliding_window": 4096, "norm_topk_prob": false
                """;
            case "qwen3_5", "qwen3_5_moe" -> QWEN35;
            case "phi3" -> """
                "max_position_embeddings": 4096, "original_max_position_embeddings": 4096, "rms_norm_eps": 1e-5
                """;
            case "smollm3" -> """
                "rope_theta": 2e6, "tie_word_embeddings": true, "num_key_value_heads": 4
                """;
            case "gpt_oss" -> """
                "max_position_embeddings": 131072, "rope_theta": 150000, "rms_norm_eps": 1e-5, "attention_bias": true,
                "head_dim": 64, "sliding_window": 128, "num_experts_per_tok": 4,
                "rope_parameters": {"rope_type": "yarn", "factor": 32, "truncate": false, "original_max_position_embeddings": 4096}
                """;
            case "gemma3" -> GEMMA + """
                "vocab_size": 262208, "num_hidden_layers": 26, "sliding_window": 4096, "query_pre_attn_scalar": 256
                """;
            case "gemma4" -> GEMMA + """
                "vocab_size": 262144, "num_hidden_layers": 30, "sliding_window": 512, "hidden_size_per_layer_input": 256
                """;
            case "gemma4_unified" -> GEMMA + """
                "vocab_size": 262144, "num_hidden_layers": 30, "sliding_window": 1024, "max_position_embeddings": 262144
                """;
            default -> "";
        };
        return (Map<?, ?>) requireNonNull(Json.parse(("{" + members + "}").getBytes(UTF_8), "defaults"));
    }
}
