package dev.lungo.runtime.files;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a draft and then renames it, so that nobody reads half a file and no link is followed. */
public final class WholeFile {
    public interface Content {
        /** @param out has no buffer, and works on a thread that has been interrupted */
        void write(OutputStream out) throws IOException;
    }

    private WholeFile() {}

    /** Fails now, so that no work is done for a file that cannot be written. */
    public static void requireWritable(Path file) throws IOException {
        requirePlain(file);
        Files.delete(Files.createFile(draftOf(file)));
    }

    public static void replace(Path file, Content content) throws IOException {
        // A rename would put a plain file in the place of a device, such as /dev/null.
        requirePlain(file);
        Path draft = draftOf(file);
        try {
            try (OutputStream out = Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW)) {
                content.write(out);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Refuses a folder, a device or a pipe. */
    public static void requirePlain(Path file) throws FileSystemException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "it is not a plain file");
        }
    }

    /** A new name beside the file, so that renaming it is atomic. */
    public static Path draftOf(Path file) {
        return file.resolveSibling(
                ".lungo-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".part");
    }
}
