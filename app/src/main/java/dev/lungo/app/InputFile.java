package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.LungoException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** A file that the user named, or {@code -} for standard input. */
record InputFile(String name, byte[] bytes) {
    static final String STANDARD_INPUT = "-";
    /** Far beyond any context, and it stops an endless stream or a model named by mistake. */
    static final int MAX_BYTES = 64 << 20;

    private static final String BYTE_ORDER_MARK = "\ufeff";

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

    /** Every character, line endings and a byte order mark included. */
    String exactText() {
        if (isUtf16()) {
            throw new LungoException(name + " is UTF-16, not UTF-8. Save it as UTF-8.");
        }
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer text = CharBuffer.allocate(bytes.length);
        if (UTF_8.newDecoder().decode(in, text, true).isError()) {
            long line = 1 + text.flip().chars().filter(c -> c == '\n').count();
            throw new LungoException(Figures.format(
                    "%s is not UTF-8: line %,d has the byte 0x%02X. Save it as UTF-8.",
                    name, line, bytes[in.position()]));
        }
        return text.flip().toString();
    }

    /** Without the byte order mark that some editors add. */
    String text() {
        String text = exactText();
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    private boolean isUtf16() {
        int start = bytes.length < 2
                ? 0
                : Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort());
        return start == 0xfffe || start == 0xfeff;
    }
}
