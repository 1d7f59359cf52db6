package dev.lungo.models;

import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Recognises what a failed download leaves in place of a model's file. */
final class FailedDownloads {
    private static final List<String> PAGE_STARTS = List.of("<!doctype", "<html", "<head", "<body", "<!--", "<?xml");

    private FailedDownloads() {}

    /** Reading a pipe or a device could wait for ever. */
    static void requireFile(Path file) {
        if (!Files.isRegularFile(file)) {
            String cause = FileFaults.brokenLink(file).map(link -> ": " + link).orElse("");
            throw new ModelFileException(file
                    + (Files.exists(file)
                            ? " is not an ordinary file."
                            : " is missing" + cause + ". Download it again."));
        }
    }

    static void check(Path file) {
        requireFile(file);
        String start = start(file);
        if (start.isEmpty()) {
            throw new ModelFileException(file + " is cut short: it is empty. Download it again.");
        }
        if (start.startsWith("version https://git-lfs")) {
            throw new ModelFileException(
                    file + " is a Git LFS pointer, not the file that it points to. Run `git lfs pull` in its folder.");
        }
        String text = start.replace("\uFEFF", "").stripLeading().toLowerCase(Locale.ROOT);
        for (String pageStart : PAGE_STARTS) {
            if (text.startsWith(pageStart)) {
                throw new ModelFileException(
                        file + " is an HTML page, not a model's file. Download it again from the file's direct link.");
            }
        }
    }

    private static String start(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(512), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw ModelFileException.unreadable(file, e);
        }
    }
}
