package dev.lungo.models;

import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The files of a split GGUF model, named {@code NAME-00001-of-00003.gguf} and so on. The first has the metadata. */
final class GgufParts {
    private static final int MAX_PARTS = 65_535;

    private GgufParts() {}

    static GgufFile first(Path anyPart, Arena arena) {
        GgufFile given = GgufFile.read(anyPart, arena);
        return index(given) == 0 ? given : part(given, 0, arena);
    }

    static Map<String, StoredTensor> tensors(GgufFile first, Arena arena) {
        Map<String, StoredTensor> tensors = new LinkedHashMap<>();
        for (int i = 0; i < count(first); i++) {
            GgufFile part = i == 0 ? first : part(first, i, arena);
            StoredTensor.addAll(part.tensors(), part.path(), tensors);
        }
        Integer promised = first.metadata().optionalInteger("split.tensors.count");
        if (count(first) > 1 && promised != null && promised != tensors.size()) {
            throw ModelFileException.damaged(
                    first.path(),
                    "its parts should hold %,d tensors, but hold %,d".formatted(promised, tensors.size()));
        }
        return tensors;
    }

    private static GgufFile part(GgufFile known, int index, Arena arena) {
        int count = count(known);
        String name = String.valueOf(known.path().getFileName());
        String ending = ending(index(known), count);
        if (!name.endsWith(ending)) {
            throw new ModelFileException("%s is one of %d parts, so its name must end in %s for the others to be found."
                    .formatted(known.path(), count, ending));
        }
        Path path =
                known.path().resolveSibling(name.substring(0, name.length() - ending.length()) + ending(index, count));
        if (!Files.exists(path)) {
            throw new ModelFileException("%s is missing: it is part %d of %d. Download it into the same folder."
                    .formatted(path, index + 1, count));
        }
        GgufFile part = GgufFile.read(path, arena);
        if (index(part) != index || count(part) != count) {
            throw ModelFileException.damaged(
                    path, "it calls itself part %d of %d".formatted(index(part) + 1, count(part)));
        }
        return part;
    }

    /** llama.cpp's tool leaves a count of zero in a file that it has merged. */
    private static int count(GgufFile file) {
        Settings metadata = file.metadata();
        return metadata.has("split.count") ? Math.max(1, metadata.integer("split.count", 0, MAX_PARTS)) : 1;
    }

    private static int index(GgufFile file) {
        return count(file) == 1 ? 0 : file.metadata().integer("split.no", 0, count(file) - 1);
    }

    private static String ending(int index, int count) {
        return String.format(Locale.ROOT, "-%05d-of-%05d.gguf", index + 1, count);
    }
}
