package dev.lungo.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * A real checkpoint whose weights spell out a script: its layer adds nothing, and its head maps each token to the next.
 * So each piece is one token, and may come only once. Any other token leads to the first piece.
 */
public final class ScriptedModel {
    public static final String CHAT_ML =
            "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
                    + "<|im_start|>assistant\n";
    public static final String END = "<|im_end|>";

    private static final int WIDTH = 320;
    private static final List<String> SPECIAL =
            List.of("<|im_start|>", END, "[TOOL_CALLS]", "[ARGS]", "<|python_tag|>", "[THINK]", "[/THINK]");

    /** Gemma's and Harmony's markers, which are special where a script has them as pieces. */
    private static final String MARKER = "<\\|[a-z_\"]+\\|?>|<[a-z_]+\\|>";

    private final List<String> vocabulary = new ArrayList<>();
    private final Map<String, Object> header = new LinkedHashMap<>();
    private final ByteBuffer data = ByteBuffer.allocate(4 << 20).order(ByteOrder.LITTLE_ENDIAN);

    private ScriptedModel() {}

    /** @param pieces strings or bytes. If the last is also an earlier one, the script never ends. */
    public static Path write(Path folder, String template, Object... pieces) throws IOException {
        Files.createDirectories(folder);
        new ScriptedModel().writeFiles(folder, pieces);
        Files.writeString(folder.resolve("chat_template.jinja"), template);
        return folder;
    }

    private void writeFiles(Path folder, Object[] pieces) throws IOException {
        IntStream.range(0, 256).forEach(b -> vocabulary.add(spell(new byte[] {(byte) b})));
        vocabulary.addAll(SPECIAL);
        int[] ids = Stream.of(pieces).mapToInt(this::id).toArray();
        int[] next = new int[WIDTH];
        Arrays.fill(next, ids[0]);
        for (int i = ids.length - 1; i >= 0; i--) {
            next[ids[i]] = i + 1 < ids.length ? ids[i + 1] : id(END);
        }
        writeWeights(folder, next);
        writeTokenizer(folder);
        Files.writeString(folder.resolve("tokenizer_config.json"), "{\"eos_token\": \"" + END + "\"}");
        Files.writeString(folder.resolve("config.json"), """
                {"architectures": ["LlamaForCausalLM"], "model_type": "llama", "hidden_size": %d, "vocab_size": %d,
                 "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "num_key_value_heads": 1,
                 "head_dim": 32, "max_position_embeddings": 131072, "rms_norm_eps": 1e-6, "eos_token_id": %d,
                 "tie_word_embeddings": false}""".formatted(WIDTH, WIDTH, id(END)));
    }

    private int id(Object piece) {
        String token =
                spell(piece instanceof byte[] bytes ? bytes : piece.toString().getBytes(UTF_8));
        if (!vocabulary.contains(token)) {
            vocabulary.add(token);
        }
        return vocabulary.indexOf(token);
    }

    /** GPT-2's printable stand-ins for bytes. */
    private static String spell(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (byte signed : bytes) {
            int b = signed & 0xff;
            text.appendCodePoint(b <= 32 ? 256 + b : b >= 127 && b <= 160 ? 162 + b : b == 173 ? 323 : b);
        }
        return text.toString();
    }

    private void writeTokenizer(Path folder) {
        Map<String, Integer> ids = new LinkedHashMap<>();
        vocabulary.forEach(token -> ids.put(token, ids.size()));
        Map<String, Object> byteLevel = Map.of("type", "ByteLevel", "add_prefix_space", false, "use_regex", true);
        JsonMapper.shared()
                .writeValue(
                        folder.resolve("tokenizer.json"),
                        Map.of(
                                "model",
                                Map.of("type", "BPE", "vocab", ids, "merges", List.of()),
                                "pre_tokenizer",
                                byteLevel,
                                "decoder",
                                byteLevel,
                                "added_tokens",
                                vocabulary.stream()
                                        .filter(token -> SPECIAL.contains(token) || token.matches(MARKER))
                                        .map(token -> Map.of(
                                                "id",
                                                id(token),
                                                "content",
                                                token,
                                                "special",
                                                true,
                                                "normalized",
                                                false))
                                        .toList()));
    }

    private void writeWeights(Path folder, int[] next) throws IOException {
        tensor("model.embed_tokens", (row, column) -> row == column ? 1 : 0, WIDTH, WIDTH);
        tensor("lm_head", (row, column) -> next[column] == row ? 2 : 0, WIDTH, WIDTH);
        for (String norm :
                List.of("model.norm", "model.layers.0.input_layernorm", "model.layers.0.post_attention_layernorm")) {
            tensor(norm, (_, _) -> 1, WIDTH);
        }
        for (String name : List.of("self_attn.q", "self_attn.k", "self_attn.v", "mlp.gate", "mlp.up")) {
            tensor("model.layers.0." + name + "_proj", (_, _) -> 0, 32, WIDTH);
        }
        for (String name : List.of("self_attn.o", "mlp.down")) {
            tensor("model.layers.0." + name + "_proj", (_, _) -> 0, WIDTH, 32);
        }
        String json = JsonMapper.shared().writeValueAsString(header);
        byte[] head = (json + " ".repeat(-json.length() & 7)).getBytes(UTF_8);
        ByteBuffer file = ByteBuffer.allocate(8 + head.length + data.position()).order(ByteOrder.LITTLE_ENDIAN);
        Files.write(
                folder.resolve("model.safetensors"),
                file.putLong(head.length).put(head).put(data.flip()).array());
    }

    private void tensor(String name, IntBinaryOperator value, int... shape) {
        int start = data.position();
        int columns = shape[shape.length - 1];
        for (int i = 0; i < (shape.length == 1 ? 1 : shape[0]) * columns; i++) {
            data.putFloat(value.applyAsInt(i / columns, i % columns));
        }
        header.put(
                name + ".weight",
                Map.of("dtype", "F32", "shape", shape, "data_offsets", List.of(start, data.position())));
    }
}
