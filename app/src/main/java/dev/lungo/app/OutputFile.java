package dev.lungo.app;

import dev.lungo.runtime.files.WholeFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.zip.GZIPOutputStream;

/** A file that appears whole or not at all. */
final class OutputFile {
    private OutputFile() {}

    /** Fails now, so that no work is done for a file that cannot be written. A link gives the file that it leads to. */
    static Path checked(String name) {
        Path file = Path.of(name);
        try {
            WholeFile.requirePlain(file);
            Path target = behindLink(file);
            WholeFile.requireWritable(target);
            return target;
        } catch (IOException e) {
            throw Errors.cannot("write " + name, e);
        }
    }

    /** Renaming a draft would replace a link, and leave its file as it was. */
    static Path behindLink(Path file) throws IOException {
        if (!Files.isSymbolicLink(file)) {
            return file;
        }
        // Unlike resolving its name, this fails where the system forbids following a stranger's link.
        Files.readAttributes(file, BasicFileAttributes.class);
        return file.toRealPath();
    }

    /** Gzipped if the name ends in {@code .gz}. */
    static void write(Path file, WholeFile.Content content) {
        try {
            WholeFile.replace(file, draft -> {
                try (OutputStream plain = new BufferedOutputStream(draft);
                        OutputStream out = file.toString().endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
                    content.write(out);
                }
            });
        } catch (IOException e) {
            throw Errors.cannot("write " + file, e);
        }
    }
}
