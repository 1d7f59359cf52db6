package dev.lungo.runtime.profiler;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Writes under another name and then renames, so that nobody reads half a file and no link is followed. */
final class TraceFile {
    private static final int BUFFER_BYTES = 1 << 16;

    interface Content {
        void write(OutputStream out) throws IOException;
    }

    /** The fastest level still shrinks a trace to a tenth, and leaves the cores to the program sooner. */
    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }

    private TraceFile() {}

    static void requireWritable(Path file) {
        try {
            requireReplaceable(file);
            Files.delete(Files.createFile(temporary(file)));
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
    }

    static void write(Path file, Trace trace) {
        String name = String.valueOf(file.getFileName());
        replace(file, plain -> {
            try (OutputStream out =
                    name.endsWith(".gz") ? new FastGzip(plain) : new BufferedOutputStream(plain, BUFFER_BYTES)) {
                trace.write(out, name);
            }
        });
    }

    static void replace(Path file, Content content) {
        Path temporary = temporary(file);
        try {
            requireReplaceable(file);
            try {
                try (OutputStream out = Files.newOutputStream(temporary, StandardOpenOption.CREATE_NEW)) {
                    content.write(out);
                }
                Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw cannotWrite(file, e);
        } catch (UncheckedIOException e) {
            throw cannotWrite(file, requireNonNull(e.getCause()));
        }
    }

    /** A rename would put a plain file in the place of a device, such as /dev/null. */
    private static void requireReplaceable(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "it is not a plain file");
        }
    }

    private static Path temporary(Path file) {
        return file.resolveSibling(
                ".lungo-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".part");
    }

    private static UncheckedIOException cannotWrite(Path file, IOException failure) {
        String reason = switch (failure) {
            case NoSuchFileException _ -> "there is no such folder";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException e when e.getReason() != null -> e.getReason();
            default -> String.valueOf(failure.getMessage());
        };
        return new UncheckedIOException("Cannot write " + file + ": " + reason + ".", failure);
    }
}
