package dev.lungo.models;

import dev.lungo.graph.ir.Tensor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** An array in a GGUF header, checked to lie inside the file but not yet decoded. */
record GgufArray(MappedFile file, int type, int count, long position) {
    /** No vocabulary that a model could use is longer. */
    private static final int MAX_ITEMS = Tensor.MAX_WIDTH;

    private static final int UINT8 = 0;
    private static final int INT8 = 1;
    private static final int UINT32 = 4;
    private static final int INT32 = 5;
    private static final int FLOAT32 = 6;
    private static final int BOOLEAN = 7;

    static List<String> strings(Settings settings, String key) {
        GgufArray array = of(settings, key, "strings", GgufReader.STRING);
        GgufReader reader = new GgufReader(array.file, array.position);
        List<String> strings = new ArrayList<>(array.count);
        for (int i = 0; i < array.count; i++) {
            strings.add(reader.string());
        }
        return strings;
    }

    static float[] floats(Settings settings, String key) {
        return of(settings, key, "floats", FLOAT32)
                .bytes(4)
                .toArray(ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN));
    }

    static int[] integers(Settings settings, String key) {
        return of(settings, key, "32-bit integers", INT32, UINT32)
                .bytes(4)
                .toArray(ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN));
    }

    static byte[] octets(Settings settings, String key) {
        return of(settings, key, "bytes", UINT8, INT8).bytes(1).toArray(ValueLayout.JAVA_BYTE);
    }

    /** Zero for false. */
    static byte[] flags(Settings settings, String key) {
        return of(settings, key, "booleans", BOOLEAN).bytes(1).toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public String toString() {
        return "a list of %,d".formatted(count);
    }

    private MemorySegment bytes(long itemBytes) {
        return file.bytes().asSlice(position, count * itemBytes);
    }

    private static GgufArray of(Settings settings, String key, String items, int... types) {
        for (int type : types) {
            if (settings.get(key) instanceof GgufArray array && array.type == type && array.count <= MAX_ITEMS) {
                return array;
            }
        }
        throw settings.expected(key, "a list of at most %,d %s".formatted(MAX_ITEMS, items));
    }
}
