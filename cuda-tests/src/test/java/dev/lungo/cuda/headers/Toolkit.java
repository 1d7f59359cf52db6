package dev.lungo.cuda.headers;

import dev.lungo.cuda.link.LibrarySearch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** NVIDIA's real headers and NVRTC, as {@code ./check} fetches them. Tests that use one are tagged {@code toolkit}. */
public enum Toolkit {
    OLDEST,
    NEWEST;

    /** Finds the oldest NVRTC that Lungo supports, and no other library. */
    public static LibrarySearch nvrtc() {
        return OLDEST.libraries();
    }

    /** Finds this toolkit's NVRTC, and no other library. */
    public LibrarySearch libraries() {
        return LibrarySearch.only(List.of(folder(root()).resolve("lib")));
    }

    Path headers() {
        return folder(root()).resolve("include");
    }

    Path pins(Path root) {
        return root.resolve("tools/requirements-nvidia-" + label() + ".txt");
    }

    Path folder(Path root) {
        Path folder = root.resolve(".cache/nvidia").resolve(label());
        Path fetchedPins = folder.resolve("requirements.txt");
        try {
            awaitFetch(folder.resolveSibling("lock"));
            if (!Files.exists(fetchedPins) || Files.mismatch(fetchedPins, pins(root)) >= 0) {
                throw new IllegalStateException(
                        "NVIDIA's headers and NVRTC in %s are missing or out of date. Run ./check, which fetches them."
                                .formatted(folder));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return folder;
    }

    private static synchronized void awaitFetch(Path lock) throws IOException {
        if (Files.exists(lock)) {
            try (FileChannel channel = FileChannel.open(lock)) {
                channel.lock(0, Long.MAX_VALUE, true).release();
            }
        }
    }

    static Path root() {
        return Path.of(System.getProperty("lungo.root"));
    }

    private String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
