package dev.lungo.text.tokenizer;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Applies a {@link CharsMap} as {@code tokenizers} does, which is not quite as SentencePiece does: a short grapheme is
 * replaced whole if it starts with a key, and a longer one character by character.
 */
final class PrecompiledNormalizer implements Normalizer {
    private static final Pattern GRAPHEME = Pattern.compile("\\X");
    private static final int MAX_SHORT_BYTES = 5;

    private final CharsMap map;
    private final String[] ascii = new String[0x80];

    /** For CR LF, the only grapheme of two ASCII characters. */
    private final String lineEnd;

    PrecompiledNormalizer(byte[] charsMap) {
        map = new CharsMap(charsMap);
        for (int c = 0; c < ascii.length; c++) {
            ascii[c] = replace(c);
        }
        StringBuilder replaced = new StringBuilder();
        appendGrapheme("\r\n", replaced);
        lineEnd = replaced.toString();
    }

    @Override
    public String apply(String text, boolean atStart) {
        StringBuilder result = new StringBuilder(text.length());
        Matcher graphemes = GRAPHEME.matcher(text);
        int start = 0;
        while (start < text.length()) {
            int end = start + 1;
            char c = text.charAt(start);
            char next = end < text.length() ? text.charAt(end) : ' ';
            if (c == '\r' && next == '\n') {
                result.append(lineEnd);
                end++;
            } else if (c < ascii.length && next < ascii.length) {
                result.append(ascii[c]);
            } else {
                end = graphemes.find(start) ? graphemes.end() : text.length();
                appendGrapheme(text.substring(start, end), result);
            }
            start = end;
        }
        return result.toString();
    }

    private void appendGrapheme(String grapheme, StringBuilder result) {
        byte[] utf8 = grapheme.getBytes(StandardCharsets.UTF_8);
        String whole = utf8.length <= MAX_SHORT_BYTES ? map.replacement(utf8) : null;
        if (whole != null) {
            result.append(whole);
            return;
        }
        int i = 0;
        while (i < grapheme.length()) {
            int codePoint = grapheme.codePointAt(i);
            result.append(replace(codePoint));
            i += Character.charCount(codePoint);
        }
    }

    private String replace(int codePoint) {
        String character = Character.toString(codePoint);
        return Objects.requireNonNullElse(map.replacement(character.getBytes(StandardCharsets.UTF_8)), character);
    }
}
