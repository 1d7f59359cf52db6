package dev.lungo.app;

import dev.lungo.LungoException;
import dev.lungo.tooling.FileContents;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** A file that the user named, or {@code -} for standard input. */
record InputFile(String name, byte[] bytes) {
    static final String STANDARD_INPUT = "-";
    /** Far beyond any context, and it stops an endless stream or a model named by mistake. */
    static final int MAX_BYTES = 64 << 20;

    static InputFile read(String path, Console console) {
        boolean piped = path.equals(STANDARD_INPUT);
        String name = piped ? "standard input" : path;
        try (InputStream in = piped ? console.in() : Files.newInputStream(Path.of(path))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new LungoException("Cannot read %s: it has more than the %d MB allowed. Split it."
                        .formatted(name, MAX_BYTES >> 20));
            }
            return new InputFile(name, bytes);
        } catch (IOException e) {
            throw Errors.cannot("read " + name, e);
        } catch (InvalidPathException e) {
            throw new LungoException("Cannot read %s: %s.".formatted(name, e.getReason()), e);
        }
    }

    /** Every character, line endings and UTF-8's byte order mark included. */
    String exactText() {
        return FileContents.decodeExactly(bytes, name);
    }

    /** Without the byte order mark that some editors add. */
    String text() {
        return FileContents.decode(bytes, name);
    }
}
