package dev.lungo.models;

import static dev.lungo.models.Fixtures.assertRefused;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Sound files whose settings or tensors Lungo must refuse. */
class UnsupportedModelTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            llama        | 'model_type': 'mamba'                         | "mamba", which Lungo does not implement. Supported: llama, mistral, mixtral, granite,
            llama        | 'hidden_act': 'gelu'                          | hidden_act to "gelu"
            llama        | 'quantization_config': {'bits': 4}            | quantization_config
            llama        | 'num_local_experts': 8                        | num_local_experts to 8
            llama        | 'rope_interleaved': true                      | rope_interleaved
            llama        | 'is_causal': false                            | is_causal
            llama        | 'partial_rotary_factor': 0.5                  | partial_rotary_factor
            llama        | 'rope_scaling': {'type': 'longrope'}          | rope_scaling.type to "longrope"
            llama        | 'rope_parameters': {'rope_type': 'novel'}     | rope_parameters.rope_type to "novel"
            llama        | 'rope_parameters': {'mrope_section': [1, 2]}  | mrope_section
            llama        | 'rope_scaling': {'type': 'linear'}            | rope_scaling.factor should be a number above zero, but is missing
            llama        | 'rope_scaling': {'type': 'linear', 'factor': 1e-40} | no usable frequencies
            llama        | 'rope_scaling': 'yarn'                        | rope_scaling should be an object
            llama        | 'num_hidden_layers': 1000000000               | num_hidden_layers should be a whole number from 1 to 1,024
            llama        | 'num_hidden_layers': 3                        | no tensor model.layers.2.input_layernorm.weight
            llama        | 'num_hidden_layers': 1                        | holds tensor model.layers.1.
            llama        | 'num_attention_heads': 0                      | num_attention_heads
            llama        | 'num_key_value_heads': 1                      | k_proj.weight has shape [32, 64], but the model's settings imply [16, 64]
            llama        | 'head_dim': 15                                | must be even
            llama        | 'hidden_size': 1e30                           | hidden_size
            llama        | 'vocab_size': '320'                           | vocab_size
            llama        | 'rms_norm_eps': NaN                           | rms_norm_eps
            llama        | 'attention_bias': true                        | no tensor model.layers.0.self_attn.q_proj.bias
            llama-biases | 'mlp_bias': false                             | holds tensor model.layers.0.mlp.down_proj.bias
            qwen3        | 'model_type': 'llama'                         | holds tensor model.layers.0.self_attn.k_norm.weight
            qwen2        | 'layer_types': ['full_attention', 'linear']   | layer_types
            qwen2        | 'layer_types': ['full_attention']             | layer_types should be a list of 2
            mistral      | 'sliding_window': 0                           | sliding_window
            ../families/qwen3.5-moe | 'num_experts_per_tok': 6     | num_experts_per_tok should be a whole number from 1 to 5
            ../families/qwen3.5-moe | 'linear_num_value_heads': 7  | 7 value heads cannot share 3 key heads
            ../families/qwen3.5-moe | 'linear_key_head_dim': 8     | in_proj_qkv.weight has shape [192, 32]
            ../families/mixtral     | 'num_local_experts': 5       | gate.weight has shape [4, 32]
            ../families/gemma4      | 'num_kv_shared_layers': 3    | no earlier layer of its type
            ../families/gemma4      | 'attn_logit_softcapping': 50 | attn_logit_softcapping
            ../families/gemma4      | 'use_bidirectional_attention': 'all' | use_bidirectional_attention
            ../families/phi3        | 'rope_scaling': {'type': 'su', 'long_factor': [1], 'short_factor': [1]} | short_factor should be a list of 3
            ../retrieval/bert-reranker | 'id2label': {'0': 'a', '1': 'b'} | 2 labels
            ../retrieval/bert-reranker | 'hidden_act': 'relu'      | hidden_act
            ../retrieval/bert-reranker | 'position_embedding_type': 'relative_key' | position_embedding_type
            gpt2         | 'activation_function': 'gelu'                 | activation_function
            gpt2         | 'scale_attn_weights': false                   | scale_attn_weights
            gpt2         | 'scale_attn_by_inverse_layer_idx': true       | scale_attn_by_inverse_layer_idx
            gpt2         | 'reorder_and_upcast_attn': true               | reorder_and_upcast_attn
            gpt2         | 'add_cross_attention': true                   | add_cross_attention
            gpt2         | 'n_head': 5                                   | c_attn.weight has shape [32, 96], but the model's settings imply [32, 90]
            gpt2         | 'n_inner': 64                                 | c_fc.weight has shape [32, 128], but the model's settings imply [32, 64]
            """)
    void aConfigurationIsRefusedByName(String model, String members, String words) throws IOException {
        assertRefused(Fixtures.configure(Fixtures.copy(Fixtures.model(model), folder), members), words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [{'type': 'a.Dense', 'path': '2_Dense'}] | type to "a.Dense"
            [{'type': 'a.Pooling', 'path': '../x'}]  | path should be the name of a folder
            [{'type': 'a.Pooling', 'path': 'gone'}]  | says how the model pools
            [{'type': 'a.Pooling', 'path': 'max'}]   | pooled by [max]
            {}                                       | JSON list
            """)
    void anEmbeddersModulesAreRefusedByName(String modules, String words) throws IOException {
        Fixtures.json(Fixtures.copy(Fixtures.model("qwen3"), folder).resolve("modules.json"), modules);
        Fixtures.json(Files.createDirectory(folder.resolve("max")).resolve("config.json"), "{'pooling_mode': 'max'}");

        assertRefused(folder, words);
    }

    static Stream<Arguments> ggufSettings() {
        return Stream.of(
                Arguments.of("general.type", "adapter"),
                Arguments.of("general.alignment", 0),
                Arguments.of("llama.block_count", 1_000_000_000),
                Arguments.of("llama.context_length", -1),
                Arguments.of("llama.expert_count", 8),
                Arguments.of("llama.attention.causal", false),
                Arguments.of("llama.attention.scale", 0.5f),
                Arguments.of("llama.attention.head_count", List.of(2)),
                Arguments.of("llama.attention.value_length", 8),
                Arguments.of("llama.attention.sliding_window_pattern", List.of(true, false)),
                Arguments.of("llama.rope.dimension_count", 8),
                Arguments.of("llama.rope.freq_base", Float.NaN),
                Arguments.of("llama.rope.scaling.type", "longrope"),
                Arguments.of("llama.rope.scaling.yarn_log_multiplier", 0.1f),
                Arguments.of("llama.setting_of_the_future", "on"));
    }

    @ParameterizedTest
    @MethodSource("ggufSettings")
    void aGgufSettingIsRefusedByName(String key, Object value) throws IOException {
        SparseLlama llama = new SparseLlama().set("llama.expert_used_count", 0);
        Fixtures.load(llama.gguf(folder));

        assertRefused(llama.set(key, value).gguf(folder), key);
    }

    @Test
    void anUnknownGgufArchitectureIsRefusedWithTheSupportedOnes() throws IOException {
        Path file =
                new SparseLlama().set("general.architecture", "novel\n\033[2J").gguf(folder);

        assertRefused(file, "\"novel  [2J\"", "llama, granite,", "qwen35moe, gemma3", "bert.");
    }

    @ParameterizedTest
    @CsvSource({"24, I8", "25, I16", "43, F8_E4M3", "200, #200"})
    void anUnknownTypeIsRefusedWithTensorAndType(int id, String name) throws IOException {
        SparseLlama llama = new SparseLlama();
        llama.tensors.get("blk.0.ffn_up.weight").ggufType = id;

        assertRefused(llama.gguf(folder), "tensor blk.0.ffn_up.weight has type " + name);
    }

    @ParameterizedTest
    @CsvSource({"blk.0.attn_sinks.weight", "blk.0.attn_norm.bias", "odd", ".bias"})
    void aTensorThatTheFamilyNeverUsesIsRefused(String name) throws IOException {
        SparseLlama llama = new SparseLlama();
        llama.add(name, name, 32);

        assertRefused(llama.gguf(folder), "holds tensor " + name);
        assertRefused(llama.safetensors(folder), "holds tensor " + name);
    }

    @ParameterizedTest
    @CsvSource({"7, should hold 8 numbers", "8, no usable frequencies"})
    void ropeDivisorsMustFitAndNotBeZero(int count, String words) throws IOException {
        SparseLlama llama = new SparseLlama();
        llama.add("rope_freqs.weight", "", count);

        assertRefused(llama.gguf(folder), words);
    }
}
