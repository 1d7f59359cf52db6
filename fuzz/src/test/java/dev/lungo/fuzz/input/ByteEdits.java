package dev.lungo.fuzz.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Changes bytes or text with no regard for their structure. */
public final class ByteEdits {
    private static final int MAX_SPAN = 24;

    private final List<String> words;

    public ByteEdits(List<String> words) {
        this.words = words;
    }

    /** One edit. */
    public String apply(String text, Choices choices) {
        return new String(apply(text.getBytes(UTF_8), choices), UTF_8);
    }

    /** One edit, or as many as there are choices for. */
    public String applyAll(String text, Choices choices) {
        String edited = text;
        do {
            edited = apply(edited, choices);
        } while (choices.remain());
        return edited;
    }

    /** One edit. */
    public byte[] apply(byte[] bytes, Choices choices) {
        int kind = choices.below(12);
        int from = choices.below(bytes.length + 1);
        int to = Math.min(bytes.length, from + 1 + choices.below(MAX_SPAN));
        return switch (kind) {
            case 0, 1 -> splice(bytes, from, from, choices.among(words).getBytes(UTF_8));
            case 2 -> replaceToken(bytes, from, choices.among(words));
            case 3 -> replaceToken(bytes, from, choices.among(Extremes.NUMBERS));
            case 4 -> splice(bytes, from, from, choices.among(Extremes.TEXTS).getBytes(UTF_8));
            case 5 -> splice(bytes, from, to, new byte[0]);
            case 6 -> splice(bytes, from, choices.oneIn(2) ? to : from, choices.literal(MAX_SPAN));
            case 7 -> overwrite(bytes, from, new byte[] {(byte) choices.below(256)});
            case 8 -> overwrite(bytes, from, binaryInteger(choices));
            case 9 -> splice(bytes, from, to, repeated(Arrays.copyOfRange(bytes, from, to), choices));
            case 10 -> {
                int place = choices.below(bytes.length + 1);
                yield splice(bytes, place, place, Arrays.copyOfRange(bytes, from, to));
            }
            default -> Arrays.copyOf(bytes, from);
        };
    }

    private static byte[] replaceToken(byte[] bytes, int at, String token) {
        int from = at;
        int to = at;
        while (from > 0 && isInToken(bytes[from - 1])) {
            from--;
        }
        while (to < bytes.length && isInToken(bytes[to])) {
            to++;
        }
        return splice(bytes, from, to, token.getBytes(UTF_8));
    }

    private static boolean isInToken(byte b) {
        return b == '_' || (b > 0 && Character.isLetterOrDigit(b));
    }

    private static byte[] binaryInteger(Choices choices) {
        long value = choices.among(Extremes.INTEGERS);
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES)
                .order(choices.oneIn(3) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        return choices.oneIn(2)
                ? bytes.putLong(value).array()
                : Arrays.copyOf(bytes.putInt((int) value).array(), Integer.BYTES);
    }

    private static byte[] repeated(byte[] span, Choices choices) {
        ByteArrayOutputStream copies = new ByteArrayOutputStream();
        for (int left = choices.repeats(span.length); left > 0; left--) {
            copies.writeBytes(span);
        }
        return copies.toByteArray();
    }

    private static byte[] overwrite(byte[] bytes, int from, byte[] others) {
        return splice(bytes, from, Math.min(bytes.length, from + others.length), others);
    }

    private static byte[] splice(byte[] bytes, int from, int to, byte[] others) {
        return ByteBuffer.allocate(bytes.length - (to - from) + others.length)
                .put(bytes, 0, from)
                .put(others)
                .put(bytes, to, bytes.length - to)
                .array();
    }
}
