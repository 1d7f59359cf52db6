package dev.lungo.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes a one-layer F16 Llama of any size in either format. Its weights are holes, but for the given tensor ends. */
final class SparseLlama {
    /** {@code end} is written to the tensor's last bytes. */
    static final class Entry {
        String transformersName;
        long[] shape;
        int ggufType = 1;
        Long offset;
        byte[] end = {};

        long bytes() {
            return 2 * Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        }
    }

    final Map<String, Object> metadata = new LinkedHashMap<>();
    final Map<String, Entry> tensors = new LinkedHashMap<>();
    int version = 3;

    private final int vocabulary;
    private final int width;

    SparseLlama() {
        this(40, 32);
    }

    SparseLlama(int vocabulary, int width) {
        this.vocabulary = vocabulary;
        this.width = width;
        set("general.architecture", "llama");
        set("llama.block_count", 1);
        set("llama.context_length", 64);
        set("llama.embedding_length", width);
        set("llama.feed_forward_length", width);
        set("llama.attention.head_count", 2);
        set("llama.attention.layer_norm_rms_epsilon", 1e-5f);
        add("token_embd.weight", "model.embed_tokens.weight", vocabulary, width);
        add("output_norm.weight", "model.norm.weight", width);
        add("blk.0.attn_norm.weight", "model.layers.0.input_layernorm.weight", width);
        add("blk.0.ffn_norm.weight", "model.layers.0.post_attention_layernorm.weight", width);
        for (String name : List.of("q", "k", "v", "output")) {
            add(
                    "blk.0.attn_" + name + ".weight",
                    "model.layers.0.self_attn." + name.charAt(0) + "_proj.weight",
                    width,
                    width);
        }
        for (String name : List.of("gate", "up", "down")) {
            add("blk.0.ffn_" + name + ".weight", "model.layers.0.mlp." + name + "_proj.weight", width, width);
        }
    }

    SparseLlama set(String key, Object value) {
        metadata.put(key, value);
        return this;
    }

    Entry add(String ggufName, String transformersName, long... shape) {
        Entry entry = new Entry();
        entry.transformersName = transformersName;
        entry.shape = shape;
        tensors.put(ggufName, entry);
        return entry;
    }

    Path gguf(Path folder) throws IOException {
        int alignment = Math.max(1, (int) metadata.getOrDefault("general.alignment", 32));
        ByteBuffer header = ByteBuffer.allocate(1 << 20).order(ByteOrder.LITTLE_ENDIAN);
        header.put("GGUF".getBytes(UTF_8))
                .putInt(version)
                .putLong(tensors.size())
                .putLong(metadata.size());
        metadata.forEach((key, value) -> put(put(header, key).putInt(type(value)), value));
        long offset = 0;
        for (var named : tensors.entrySet()) {
            Entry entry = named.getValue();
            put(header, named.getKey()).putInt(entry.shape.length);
            for (int i = entry.shape.length - 1; i >= 0; i--) {
                header.putLong(entry.shape[i]);
            }
            header.putInt(entry.ggufType).putLong(entry.offset == null ? offset : entry.offset);
            offset += Math.ceilDiv(entry.bytes(), alignment) * alignment;
        }
        return write(folder.resolve("model.gguf"), Arrays.copyOf(header.array(), header.position()), alignment);
    }

    Path safetensors(Path folder) throws IOException {
        Fixtures.json(folder.resolve("config.json"), """
                {'model_type': 'llama', 'vocab_size': %d, 'hidden_size': %d, 'intermediate_size': %d,
                 'num_hidden_layers': 1, 'num_attention_heads': 2, 'tie_word_embeddings': true}
                """.formatted(vocabulary, width, width));
        StringJoiner header = new StringJoiner(",", "{", "}");
        long offset = 0;
        for (Entry entry : tensors.values()) {
            header.add("'%s':{'dtype':'F16','shape':%s,'data_offsets':[%d,%d]}"
                    .formatted(entry.transformersName, Arrays.toString(entry.shape), offset, offset + entry.bytes()));
            offset += entry.bytes();
        }
        write(folder.resolve("model.safetensors"), safetensorsHeader(header.toString(), 0), 1);
        return folder;
    }

    /** The length, the JSON with its single quotes made double, and some zeros. */
    static byte[] safetensorsHeader(String json, int dataBytes) {
        byte[] text = json.replace('\'', '"').getBytes(UTF_8);
        return ByteBuffer.allocate(8 + text.length + dataBytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(text.length)
                .put(text)
                .array();
    }

    private Path write(Path path, byte[] header, int alignment) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(0);
            file.write(header);
            long end = header.length;
            for (Entry entry : tensors.values()) {
                end = Math.ceilDiv(end, alignment) * alignment + entry.bytes();
                file.seek(end - entry.end.length);
                file.write(entry.end);
            }
            file.setLength(end);
        }
        return path;
    }

    private static int type(Object value) {
        return switch (value) {
            case Byte _ -> 1;
            case Short _ -> 3;
            case Integer _ -> 4;
            case Float _ -> 6;
            case Boolean _ -> 7;
            case String _ -> 8;
            case List<?> _ -> 9;
            case Long _ -> 11;
            default -> 12;
        };
    }

    private static ByteBuffer put(ByteBuffer out, Object value) {
        return switch (value) {
            case Byte number -> out.put(number);
            case Short number -> out.putShort(number);
            case Integer number -> out.putInt(number);
            case Float number -> out.putFloat(number);
            case Boolean flag -> out.put((byte) (flag ? 1 : 0));
            case String text -> out.putLong(text.getBytes(UTF_8).length).put(text.getBytes(UTF_8));
            case List<?> items -> {
                out.putInt(type(items.getFirst())).putLong(items.size());
                items.forEach(item -> put(out, item));
                yield out;
            }
            case Long number -> out.putLong(number);
            default -> out.putDouble((Double) value);
        };
    }
}
