package dev.lungo.fuzz.input;

import java.util.List;
import java.util.Map;

/** A tensor of an edited tree, in which any part may be missing or of another kind. */
record TensorEntry(String name, Map<?, ?> fields) {
    private static final long MAX_BYTES = 8 << 20;

    static List<TensorEntry> allIn(Object tensors) {
        return Trees.members(tensors).entrySet().stream()
                .map(entry -> new TensorEntry(entry.getKey().toString(), Trees.members(entry.getValue())))
                .toList();
    }

    List<Long> shape() {
        return fields.get("shape") instanceof List<?> lengths
                ? lengths.stream()
                        .map(length -> length instanceof Long whole ? whole : 1L)
                        .toList()
                : List.of();
    }

    /** Enough for any quantised type, and exact for the others. A larger tensor than this allows is cut short. */
    long bytes() {
        double bytes = switch (String.valueOf(fields.get("dtype"))) {
            case "U8" -> 1;
            case "F32" -> 4;
            default -> 2;
        };
        for (long length : shape()) {
            bytes *= length;
        }
        return Math.clamp((long) bytes, 0, MAX_BYTES);
    }
}
