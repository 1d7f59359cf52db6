package dev.lungo.models;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Recognises what a failed download leaves in place of a model's file. */
final class Downloads {
    private static final List<String> PAGE_STARTS = List.of("<!doctype", "<html", "<head", "<body", "<!--", "<?xml");

    private Downloads() {}

    static void check(Path file) {
        // Reading a pipe or a device could wait for ever.
        if (!Files.isRegularFile(file)) {
            throw new ModelFileException(
                    Files.exists(file) ? file + " is not an ordinary file." : file + " is missing. Download it again.");
        }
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
