package dev.lungo.app;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.GZIPOutputStream;

/** A file that appears whole or not at all. */
final class OutputFile {
    interface Content {
        void write(OutputStream out) throws IOException;
    }

    private OutputFile() {}

    /** Fails now, so that no work is done for a file that cannot be written. A link gives the file that it leads to. */
    static Path checked(String name) {
        Path file = Path.of(name);
        try {
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                throw new FileSystemException(name, null, "it is not a plain file");
            }
            Path target = behindLink(file);
            Files.delete(Files.createFile(temporary(target)));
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
    static void write(Path file, Content content) {
        Path temporary = temporary(file);
        try {
            try {
                try (OutputStream plain = new BufferedOutputStream(
                                Files.newOutputStream(temporary, StandardOpenOption.CREATE_NEW));
                        OutputStream out = file.toString().endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
                    content.write(out);
                }
                Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw Errors.cannot("write " + file, e);
        }
    }

    /** A new name beside the file, so that renaming it is atomic. */
    static Path temporary(Path file) {
        return file.resolveSibling(
                ".lungo-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".part");
    }
}
