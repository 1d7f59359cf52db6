package dev.lungo.graph.plugin;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Values by the names of their fields. Immutable. A getter throws {@link PluginException} for another type, or none. */
public final class FieldValues {
    private static final FieldValues NONE = new FieldValues(Map.of());

    /** @param words numbers, the bits of floats, or a text's characters */
    record Value(Field.Type type, long[] words) {
        int count() {
            return type == Field.Type.TEXT ? 1 : words.length;
        }
    }

    final Map<String, Value> values;

    FieldValues(Map<String, Value> values) {
        this.values = values;
    }

    public static FieldValues none() {
        return NONE;
    }

    public FieldValues withInts(String name, int... numbers) {
        return with(
                name,
                new Value(
                        Field.Type.INT32, Arrays.stream(numbers).asLongStream().toArray()));
    }

    public FieldValues withLongs(String name, long... numbers) {
        return with(name, new Value(Field.Type.INT64, numbers.clone()));
    }

    public FieldValues withFloats(String name, float... numbers) {
        long[] bits = IntStream.range(0, numbers.length)
                .mapToLong(i -> Float.floatToRawIntBits(numbers[i]))
                .toArray();
        return with(name, new Value(Field.Type.FLOAT32, bits));
    }

    public FieldValues withText(String name, String text) {
        return with(name, new Value(Field.Type.TEXT, text.chars().asLongStream().toArray()));
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public int[] ints(String name) {
        return Arrays.stream(words(name, Field.Type.INT32))
                .mapToInt(word -> (int) word)
                .toArray();
    }

    public long[] longs(String name) {
        return words(name, Field.Type.INT64).clone();
    }

    public float[] floats(String name) {
        long[] bits = words(name, Field.Type.FLOAT32);
        float[] numbers = new float[bits.length];
        for (int i = 0; i < bits.length; i++) {
            numbers[i] = Float.intBitsToFloat((int) bits[i]);
        }
        return numbers;
    }

    public String text(String name) {
        StringBuilder text = new StringBuilder();
        Arrays.stream(words(name, Field.Type.TEXT)).forEach(word -> text.append((char) word));
        return text.toString();
    }

    FieldValues with(String name, Value value) {
        Map<String, Value> more = new TreeMap<>(values);
        more.put(name, value);
        return new FieldValues(more);
    }

    private long[] words(String name, Field.Type type) {
        Value value = values.get(name);
        if (value == null || value.type != type) {
            throw new PluginException("There is no field %s of type %s.".formatted(name, type));
        }
        return value.words;
    }
}
