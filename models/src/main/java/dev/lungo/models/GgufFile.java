package dev.lungo.models;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** One GGUF file: its metadata, and its tensors with their extents checked. */
record GgufFile(Path path, Settings metadata, List<StoredTensor> tensors) {
    /** For keys and for tensors. Published models have at most a few thousand. */
    static final int MAX_ENTRIES = 1 << 16;

    private static final String MAGIC = "GGUF";
    private static final int MAX_DIMENSIONS = 4;

    private record Entry(String name, long[] shape, long type, long offset) {}

    static GgufFile read(Path path, Arena arena) {
        MappedFile file = MappedFile.map(path, arena);
        GgufReader reader = new GgufReader(file, 0);
        checkKind(file, reader);
        int tensorCount = count(file, reader, "tensors");
        int keyCount = count(file, reader, "settings");
        Map<String, Object> values = new LinkedHashMap<>();
        for (int i = 0; i < keyCount; i++) {
            String key = reader.string();
            if (values.put(key, reader.value(reader.unsigned(4))) != null) {
                throw file.damaged("it sets " + key + " twice");
            }
        }
        Settings metadata = new Settings(path, "", values);
        List<Entry> entries = new ArrayList<>();
        for (int i = 0; i < tensorCount; i++) {
            entries.add(entry(file, reader));
        }
        long alignment = metadata.size("general.alignment", 1 << 30, 32);
        long dataStart = Math.ceilDiv(reader.position(), alignment) * alignment;
        return new GgufFile(path, metadata, place(file, entries, dataStart));
    }

    private static void checkKind(MappedFile file, GgufReader reader) {
        for (int i = 0; i < MAGIC.length(); i++) {
            if (reader.unsigned(1) != MAGIC.charAt(i)) {
                throw new ModelFileException(
                        file.path().toString().endsWith(".safetensors")
                                ? file.path() + " holds only weights. Give the folder that has it and its config.json."
                                : file.path() + " is not a GGUF file. Give a GGUF file or a safetensors folder.");
            }
        }
        long version = reader.unsigned(4);
        if (version != 2 && version != 3) {
            String kind = version != 0 && version % (1 << 24) == 0 ? "big-endian GGUF" : "GGUF version " + version;
            throw new ModelFileException(
                    "%s is %s, but Lungo reads little-endian versions 2 and 3. Convert the model again."
                            .formatted(file.path(), kind));
        }
    }

    private static int count(MappedFile file, GgufReader reader, String what) {
        long count = reader.unsigned(8);
        if (count < 0 || count > MAX_ENTRIES) {
            throw file.damaged("it claims %s %s, and at most %,d are allowed"
                    .formatted(Long.toUnsignedString(count), what, MAX_ENTRIES));
        }
        return (int) count;
    }

    private static Entry entry(MappedFile file, GgufReader reader) {
        String name = reader.string();
        long dimensions = reader.unsigned(4);
        if (dimensions > MAX_DIMENSIONS) {
            throw file.damaged("tensor %s claims %,d dimensions".formatted(name, dimensions));
        }
        long[] shape = new long[(int) dimensions];
        boolean negative = false;
        for (int i = shape.length - 1; i >= 0; i--) { // The file gives the innermost first.
            shape[i] = reader.unsigned(8);
            negative |= shape[i] < 0;
        }
        Entry entry = new Entry(name, shape, reader.unsigned(4), reader.unsigned(8));
        if (negative || entry.offset() < 0) {
            throw impossible(file, entry);
        }
        return entry;
    }

    private static List<StoredTensor> place(MappedFile file, List<Entry> entries, long dataStart) {
        TreeSet<Long> boundaries = new TreeSet<>();
        boundaries.add(file.size() - dataStart);
        for (Entry entry : entries) {
            boundaries.add(entry.offset());
        }
        List<StoredTensor> tensors = new ArrayList<>();
        for (Entry entry : entries) {
            try {
                tensors.add(file.tensor(describe(file, entry, boundaries), dataStart, entry.offset()));
            } catch (ArithmeticException e) {
                throw impossible(file, entry);
            }
        }
        file.requireApart(tensors);
        return tensors;
    }

    private static TensorInfo describe(MappedFile file, Entry entry, TreeSet<Long> boundaries) {
        long[] shape = entry.shape();
        GgmlType type = GgmlType.of(entry.type());
        if (type == null) {
            // A type newer than Lungo can still be listed: it takes the room up to whatever follows.
            Long next = boundaries.higher(entry.offset());
            return new TensorInfo(entry.name(), "#" + entry.type(), shape, next == null ? 0 : next - entry.offset());
        }
        if ((shape.length == 0 ? 1 : shape[shape.length - 1]) % type.blockElements != 0) {
            throw file.damaged("the rows of tensor %s do not fill whole %s blocks".formatted(entry.name(), type));
        }
        long bytes = Math.multiplyExact(StoredTensor.elements(shape) / type.blockElements, type.blockBytes);
        return new TensorInfo(entry.name(), type.name(), shape, bytes);
    }

    private static ModelFileException impossible(MappedFile file, Entry entry) {
        return file.damaged("tensor " + entry.name() + " has an impossible size or offset");
    }
}
