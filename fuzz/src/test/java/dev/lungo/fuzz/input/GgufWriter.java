package dev.lungo.fuzz.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.models.ModelTrees;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes a tree of {@link ModelTrees#gguf}, however it was edited, with lengths and offsets that fit. */
final class GgufWriter {
    private static final int UINT8 = 0;
    private static final int INT32 = 5;
    private static final int FLOAT32 = 6;
    private static final int BOOLEAN = 7;
    private static final int STRING = 8;
    private static final int ARRAY = 9;
    private static final int INT64 = 11;
    private static final int FLOAT64 = 12;
    private static final int ALIGNMENT = 32;
    private static final int ONES = 256;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    private GgufWriter() {}

    static FileImage write(Object tree) {
        Map<?, ?> parts = Trees.members(tree);
        Map<Object, Object> settings = new LinkedHashMap<>(Trees.members(parts.get("model")));
        settings.putAll(Trees.members(parts.get("tokenizer")));
        List<TensorEntry> tensors = new ArrayList<>(TensorEntry.allIn(parts.get("tensors")));
        // RoPE's factors are the only data that is read, and zeros would be refused. They go first, where the ones are.
        tensors.sort(Comparator.comparing(tensor -> !tensor.name().startsWith("rope_")));
        return new GgufWriter().file(settings, tensors);
    }

    private FileImage file(Map<Object, Object> settings, List<TensorEntry> tensors) {
        out.writeBytes("GGUF".getBytes(UTF_8));
        integer(3, 4);
        integer(tensors.size(), 8);
        integer(settings.size(), 8);
        settings.forEach((key, value) -> {
            value(STRING, key);
            integer(type(value), 4);
            value(type(value), value);
        });
        long end = 0;
        for (TensorEntry tensor : tensors) {
            value(STRING, tensor.name());
            integer(tensor.shape().size(), 4);
            tensor.shape().reversed().forEach(length -> integer(length, 8));
            Object type = tensor.fields().get("dtype");
            integer(type instanceof Long number ? number : ModelTrees.ggufType(type), 4);
            integer(end, 8);
            end += Math.ceilDiv(tensor.bytes(), ALIGNMENT) * ALIGNMENT;
        }
        out.writeBytes(new byte[Math.floorMod(-out.size(), ALIGNMENT)]);
        for (int i = 0; i < ONES; i++) {
            value(FLOAT32, 1.0);
        }
        return new FileImage(out.toByteArray(), end);
    }

    private static int type(Object value) {
        return switch (value) {
            case Boolean _ -> BOOLEAN;
            case Long number -> number == number.intValue() ? INT32 : INT64;
            case Double _ -> FLOAT32;
            case Trees.Numeral _ -> FLOAT64;
            case List<?> _, byte[] _ -> ARRAY;
            case null, default -> STRING;
        };
    }

    /** The items of a list all take the type of its first. */
    private void value(int type, Object value) {
        double real = value instanceof Number number ? number.doubleValue() : 0;
        switch (type) {
            case BOOLEAN -> integer(Boolean.TRUE.equals(value) ? 1 : 0, 1);
            case INT32, INT64 -> integer(value instanceof Long whole ? whole : (long) real, type == INT32 ? 4 : 8);
            case FLOAT32 -> integer(Float.floatToIntBits((float) real), 4);
            case FLOAT64 -> integer(Double.doubleToLongBits(real), 8);
            case ARRAY -> array(value);
            default -> counted((value instanceof String text ? text : "").getBytes(UTF_8));
        }
    }

    private void array(Object value) {
        if (value instanceof byte[] bytes) {
            integer(UINT8, 4);
            counted(bytes);
            return;
        }
        List<?> items = value instanceof List<?> list ? list : List.of();
        int type = type(items.isEmpty() ? "" : items.getFirst());
        integer(type, 4);
        integer(items.size(), 8);
        items.forEach(item -> value(type, item));
    }

    private void counted(byte[] bytes) {
        integer(bytes.length, 8);
        out.writeBytes(bytes);
    }

    private void integer(long value, int bytes) {
        for (int i = 0; i < bytes; i++) {
            out.write((int) (value >> (Byte.SIZE * i)));
        }
    }
}
