package dev.lungo.models;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Takes sound model files apart into trees that the fuzzer can edit. It is in this package to use the readers. */
public final class ModelTrees {
    private ModelTrees() {}

    /** The settings under {@code model} and {@code tokenizer}, and each tensor's type and shape under {@code tensors}. */
    public static Map<String, Object> gguf(Path path) {
        try (Arena arena = Arena.ofConfined()) {
            GgufFile file = GgufFile.read(path, arena);
            Map<String, Object> model = new LinkedHashMap<>();
            Map<String, Object> tokenizer = new LinkedHashMap<>();
            for (String key : file.metadata().keys()) {
                (key.startsWith("tokenizer.") ? tokenizer : model).put(key, plain(file.metadata(), key));
            }
            Map<String, Object> tree = new LinkedHashMap<>();
            tree.put("model", model);
            tree.put("tokenizer", tokenizer);
            tree.put("tensors", tensors(file.tensors()));
            return tree;
        }
    }

    /** Each tensor's type and shape. */
    public static Map<String, Object> safetensors(Path path) {
        try (Arena arena = Arena.ofConfined()) {
            return tensors(SafetensorsFile.read(path, arena));
        }
    }

    /** GGUF's number for a type, or -1. */
    public static int ggufType(Object name) {
        return IntStream.range(0, 64)
                .filter(id -> GgmlType.of(id) != null && GgmlType.of(id).name().equals(name))
                .findFirst()
                .orElse(-1);
    }

    private static Map<String, Object> tensors(List<StoredTensor> tensors) {
        Map<String, Object> byName = new LinkedHashMap<>();
        for (StoredTensor tensor : tensors) {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("dtype", tensor.info().type());
            fields.put("shape", LongStream.of(tensor.info().shape()).boxed().toList());
            byName.put(tensor.name(), fields);
        }
        return byName;
    }

    private static Object plain(Settings settings, String key) {
        if (!(settings.get(key) instanceof GgufArray array)) {
            return settings.get(key);
        } else if (array.type() <= 1) {
            return GgufArray.octets(settings, key);
        }
        GgufReader reader = new GgufReader(array.file(), array.position());
        List<Object> items = new ArrayList<>();
        while (items.size() < array.count()) {
            items.add(reader.value(array.type()));
        }
        return items;
    }
}
