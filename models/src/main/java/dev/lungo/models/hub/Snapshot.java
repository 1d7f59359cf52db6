package dev.lungo.models.hub;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the cache holds of one commit.
 *
 * @param knownAbsent the folder where {@code huggingface_hub} notes files that the hub said do not exist
 * @param listing null if the program that made the snapshot kept none
 */
record Snapshot(Path folder, Path knownAbsent, @Nullable Listing listing) {
    /** @param certain false if the hub may have more files that matter, such as a chat template */
    record Found(Path location, boolean certain) {}

    Path file(String name) {
        try {
            Path relative = Path.of(name);
            if (relative.getRoot() == null && !relative.normalize().startsWith("..")) {
                return folder.resolve(relative);
            }
        } catch (InvalidPathException e) {
            // Reported below, like any other name that cannot be used.
        }
        throw new HubException("The model names a file %s, which cannot be stored in the cache. Use another copy."
                .formatted(HubException.printable(name)));
    }

    boolean has(String name) {
        RepoFile listed = listing == null ? null : listing.files().get(name);
        return listed == null ? Files.isRegularFile(file(name)) : hasSize(file(name), listed.size());
    }

    static boolean hasSize(Path file, long size) {
        try {
            return Files.isRegularFile(file) && Files.size(file) == size;
        } catch (IOException e) {
            return false;
        }
    }

    List<String> missing(Selection selection) {
        List<String> missing = new ArrayList<>();
        for (String name : selection.files()) {
            if (!has(name)) {
                missing.add(name);
            }
        }
        return missing;
    }

    /** Null if a needed file is missing. */
    @Nullable
    Found find(ModelName name, Need need) {
        try {
            Set<String> available = listing != null ? listing.files().keySet() : present();
            Selection selection = Selection.of(name, need, available, this);
            if (!missing(selection).isEmpty()) {
                return null;
            }
            if (listing != null || selection.gguf()) {
                return new Found(selection.location(this), listing != null || name.tag() != null);
            }
            return has(Selection.TOKENIZER) ? new Found(folder, settled(need)) : null;
        } catch (HubException | IOException | UncheckedIOException e) {
            // The hub may know better: a tag can be new, and a snapshot partial.
            return null;
        }
    }

    /** Whether each optional file is either here or known not to exist. */
    private boolean settled(Need need) throws IOException {
        List<String> optional =
                new ArrayList<>(List.of(Selection.TOKENIZER_CONFIG, Selection.SPECIAL_TOKENS, Selection.TEMPLATE));
        optional.add(need == Need.WEIGHTS ? Selection.GENERATION_CONFIG : Selection.CONFIG);
        // Without these an embedder would still load, and pool its tokens wrongly.
        if (has(Selection.MODULES)
                || (has(Selection.CONFIG)
                        && Files.readString(file(Selection.CONFIG), StandardCharsets.ISO_8859_1)
                                .matches("(?s).*bert(a)?\".*"))) {
            optional.addAll(List.of(Selection.MODULES, Selection.POOLING));
        }
        return optional.stream().allMatch(name -> has(name) || Files.exists(knownAbsent.resolve(name)));
    }

    Set<String> present() throws IOException {
        if (!Files.isDirectory(folder)) {
            return Set.of();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile)
                    .map(path -> folder.relativize(path).toString().replace('\\', '/'))
                    .collect(Collectors.toSet());
        }
    }
}
