package dev.lungo.text;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.PushbackReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Locale;

/** Turns a file's bytes into text: UTF-8, unless a byte order mark says UTF-16. No byte is ever replaced. */
public final class TextBytes {
    private static final char MARK = '\uFEFF';

    private TextBytes() {}

    /**
     * Without a byte order mark.
     *
     * @param source names the bytes in errors
     * @throws IllegalArgumentException if the bytes are not such text
     */
    public static String decode(byte[] bytes, String source) {
        String text = decodeExactly(bytes, source);
        requireNoNul(text, source);
        return text.indexOf(MARK) == 0 ? text.substring(1) : text;
    }

    /** The same, but every character of UTF-8 stays, even a mark or a NUL. */
    public static String decodeExactly(byte[] bytes, String source) {
        Charset charset = charset(bytes);
        String text = new String(bytes, charset);
        // That is the fast way, but it puts this character in the place of bad bytes.
        if (text.indexOf('\uFFFD') >= 0) {
            requireWellFormed(bytes, charset, source);
        }
        if (charset.equals(UTF_16)) {
            requireNoNul(text, source);
        }
        return text;
    }

    /** For a large file. It skips a mark, and throws {@code CharacterCodingException} at bad bytes. */
    public static Reader reader(InputStream in) throws IOException {
        byte[] start = in.readNBytes(2);
        PushbackInputStream bytes = new PushbackInputStream(in, 2);
        bytes.unread(start);
        PushbackReader text =
                new PushbackReader(new InputStreamReader(bytes, charset(start).newDecoder()));
        int first = text.read();
        if (first >= 0 && first != MARK) {
            text.unread(first);
        }
        return text;
    }

    private static Charset charset(byte[] bytes) {
        char start = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
        return start == MARK || start == Character.reverseBytes(MARK) ? UTF_16 : UTF_8;
    }

    private static void requireWellFormed(byte[] bytes, Charset charset, String source) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer before = CharBuffer.allocate(bytes.length);
        if (charset.newDecoder().decode(in, before, true).isError()) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "%s is not %s: line %,d has the byte 0x%02X. Save it as UTF-8.",
                    source,
                    charset,
                    lineAfter(before.flip()),
                    bytes[in.position()]));
        }
    }

    /** UTF-32, and UTF-16 without its mark, can pass for text with a NUL beside each letter. */
    private static void requireNoNul(String text, String source) {
        int nul = text.indexOf(0);
        if (nul >= 0) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "%s is not UTF-8 text: line %,d has a NUL, as UTF-32 and UTF-16 without a byte order mark do. Save it as UTF-8.",
                    source,
                    lineAfter(text.substring(0, nul))));
        }
    }

    private static long lineAfter(CharSequence before) {
        return 1 + before.chars().filter(c -> c == '\n').count();
    }
}
