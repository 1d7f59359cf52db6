package dev.lungo.models;

import dev.lungo.text.Json;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one safetensors file: the length of a JSON header in eight bytes, the header, then the tensors. */
final class SafetensorsFile {
    /** Room for 100,000 tensors. */
    static final int MAX_HEADER_BYTES = 16 << 20;

    private static final int LENGTH_BYTES = 8;

    private SafetensorsFile() {}

    static List<StoredTensor> read(Path path, Arena arena) {
        MappedFile file = MappedFile.map(path, arena);
        long dataStart = dataStart(file);
        List<StoredTensor> tensors = new ArrayList<>();
        for (Map.Entry<?, ?> entry : header(file, dataStart).entrySet()) {
            String name = String.valueOf(entry.getKey());
            if (!name.equals("__metadata__")) {
                try {
                    tensors.add(tensor(file, dataStart, name, entry.getValue()));
                } catch (ArithmeticException e) {
                    throw file.damaged("tensor " + name + " has an impossible size or offset");
                }
            }
        }
        file.requireApart(tensors);
        return tensors;
    }

    private static long dataStart(MappedFile file) {
        if (file.size() < LENGTH_BYTES) {
            throw file.cutShort("the length of its header takes " + LENGTH_BYTES + " bytes");
        }
        long length = file.bytes().get(ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN), 0);
        if (length < 1 || length > MAX_HEADER_BYTES) {
            throw new ModelFileException(
                    "%s is not a safetensors file: it does not start with a header of at most %d MB. Download it again."
                            .formatted(file.path(), MAX_HEADER_BYTES >> 20));
        }
        if (LENGTH_BYTES + length > file.size()) {
            throw file.cutShort("its header ends at byte %,d".formatted(LENGTH_BYTES + length));
        }
        return LENGTH_BYTES + length;
    }

    private static Map<?, ?> header(MappedFile file, long dataStart) {
        byte[] json =
                file.bytes().asSlice(LENGTH_BYTES, dataStart - LENGTH_BYTES).toArray(ValueLayout.JAVA_BYTE);
        try {
            if (Json.parse(json, "its header") instanceof Map<?, ?> members) {
                return members;
            }
        } catch (IllegalArgumentException e) {
            throw file.damaged(String.valueOf(e.getMessage()));
        }
        throw file.damaged("its header is not a JSON object");
    }

    private static StoredTensor tensor(MappedFile file, long dataStart, String name, @Nullable Object entry) {
        if (!(entry instanceof Map<?, ?> fields) || !(fields.get("dtype") instanceof String type)) {
            throw file.damaged("tensor " + name + " has no type");
        }
        long[] shape = counts(file, name, fields.get("shape"));
        long[] offsets = counts(file, name, fields.get("data_offsets"));
        if (offsets.length != 2 || offsets[1] < offsets[0]) {
            throw file.damaged("tensor " + name + " has an impossible size or offset");
        }
        long bytes = offsets[1] - offsets[0];
        // The names of GGUF's block types must not pass for them here.
        String shownType = namesBlocks(type) ? "unknown " + type : type;
        int elementBytes = switch (type) {
            case "F32" -> 4;
            case "F16", "BF16" -> 2;
            case "U8" -> 1;
            default -> 0; // Listed, but never read.
        };
        if (elementBytes > 0 && bytes != Math.multiplyExact(StoredTensor.elements(shape), elementBytes)) {
            throw file.damaged("tensor %s has %,d bytes, which is wrong for %s of shape %s"
                    .formatted(name, bytes, type, Arrays.toString(shape)));
        }
        return file.tensor(new TensorInfo(name, shownType, shape, bytes), dataStart, offsets[0]);
    }

    private static boolean namesBlocks(String type) {
        for (GgmlType known : GgmlType.values()) {
            if (known.blockElements > 1 && known.name().equals(type)) {
                return true;
            }
        }
        return false;
    }

    private static long[] counts(MappedFile file, String name, @Nullable Object value) {
        if (!(value instanceof List<?> items)) {
            throw file.damaged("tensor " + name + " lacks its shape or offsets");
        }
        long[] counts = new long[items.size()];
        for (int i = 0; i < counts.length; i++) {
            if (!(items.get(i) instanceof Long count) || count < 0) {
                throw file.damaged("tensor " + name + " has an impossible size or offset");
            }
            counts[i] = count;
        }
        return counts;
    }
}
