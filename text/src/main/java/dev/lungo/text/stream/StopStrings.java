package dev.lungo.text.stream;

import java.nio.charset.StandardCharsets;
import java.util.List;

/** Stop strings with their tables for Knuth, Morris and Pratt's search. Immutable, so a request's replies share them. */
public final class StopStrings {
    final List<Stop> all;

    public StopStrings(List<String> texts) {
        // Half a surrogate pair is no text that a model can write, and matching it would cut a character in two.
        all = texts.stream()
                .filter(text ->
                        !text.isEmpty() && StandardCharsets.UTF_8.newEncoder().canEncode(text))
                .map(Stop::new)
                .toList();
    }

    static final class Stop {
        final String text;

        /** For each length matched, the longest shorter beginning that the same text also ends with. */
        private final int[] fallback;

        private Stop(String text) {
            this.text = text;
            fallback = new int[text.length() + 1];
            for (int i = 1; i < text.length(); i++) {
                fallback[i + 1] = extend(fallback[i], text.charAt(i));
            }
        }

        /** How much is matched after one more character. */
        int extend(int matched, char c) {
            int kept = matched;
            while (kept > 0 && text.charAt(kept) != c) {
                kept = fallback[kept];
            }
            return text.charAt(kept) == c ? kept + 1 : 0;
        }
    }
}
