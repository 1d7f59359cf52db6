package dev.lungo.models.hub;

import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Every file of one commit. Kept as {@code trees/COMMIT.json}, in {@code huggingface_hub}'s format, it tells without
 * the network whether a snapshot is complete.
 */
record Listing(NavigableMap<String, RepoFile> files) {
    static Listing of(Collection<RepoFile> files) {
        NavigableMap<String, RepoFile> byPath = new TreeMap<>();
        for (RepoFile file : files) {
            byPath.put(file.path(), file);
        }
        return new Listing(byPath);
    }

    /** Null if the file is absent, damaged or in a later format: the hub can supply it again. */
    static @Nullable Listing read(Path file) {
        try {
            if (!Files.isRegularFile(file)
                    || !(Json.read(file) instanceof Map<?, ?> root)
                    || !Long.valueOf(1).equals(root.get("format_version"))
                    || !(root.get("files") instanceof Map<?, ?> entries)) {
                return null;
            }
            NavigableMap<String, RepoFile> files = new TreeMap<>();
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                if (!(entry.getValue() instanceof Map<?, ?> facts)) {
                    return null;
                }
                RepoFile parsed = RepoFile.of(
                        entry.getKey(),
                        facts.get("size"),
                        facts.get("blob_id"),
                        facts.get("lfs_sha256"),
                        facts.get("xet_hash"));
                files.put(parsed.path(), parsed);
            }
            return new Listing(files);
        } catch (IOException | IllegalArgumentException e) {
            return null;
        }
    }

    String toJson() {
        StringJoiner json = new StringJoiner(",\n", "{\"format_version\": 1, \"files\": {\n", "\n}}\n");
        for (RepoFile file : files.values()) {
            String entry = " %s: {\"size\": %s, \"blob_id\": \"%s\""
                    .formatted(quoted(file.path()), file.size(), file.gitSha1());
            if (file.sha256() != null) {
                entry += ", \"lfs_sha256\": \"%s\", \"lfs_size\": %s".formatted(file.sha256(), file.size());
            }
            if (file.xetHash() != null) {
                entry += ", \"xet_hash\": \"%s\"".formatted(file.xetHash());
            }
            json.add(entry + "}");
        }
        return json.toString();
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            json.append(plain ? String.valueOf(c) : "\\u%04x".formatted((int) c));
        }
        return json.append('"').toString();
    }
}
