package dev.lungo.text.tokenizer;

import java.util.List;
import java.util.function.IntPredicate;

/** Rewrites text before it is split. */
interface Normalizer {
    Normalizer NONE = (text, atStart) -> text;

    /** Unicode normalisation sorts a run of combining marks in quadratic time, so longer runs are taken in parts. */
    int MAX_MARKS = 1000;

    /** NFKD turns one ligature into 18 characters; nothing sensible grows more. */
    int MAX_GROWTH = 20;

    /** @param atStart false when the text continues an earlier part, and so takes no prefix */
    String apply(String text, boolean atStart);

    static Normalizer prepend(String prefix) {
        return (text, atStart) -> atStart && !text.isEmpty() ? prefix + text : text;
    }

    static Normalizer replace(String target, String replacement) {
        return (text, atStart) -> text.replace(target, replacement);
    }

    static Normalizer replace(TextPattern pattern, String replacement) {
        return (text, atStart) -> {
            StringBuilder result = new StringBuilder();
            pattern.scan(text, (from, to, matched) -> result.append(matched ? replacement : text.substring(from, to)));
            return result.toString();
        };
    }

    static Normalizer strip(boolean left, boolean right) {
        return (text, atStart) -> {
            int from = 0;
            int to = text.length();
            while (left && atStart && from < to && Characters.isWhiteSpace(text.charAt(from))) {
                from++;
            }
            while (right && from < to && Characters.isWhiteSpace(text.charAt(to - 1))) {
                to--;
            }
            return text.substring(from, to);
        };
    }

    static Normalizer dropping(IntPredicate unwanted) {
        return (text, atStart) -> {
            StringBuilder result = new StringBuilder(text.length());
            text.codePoints().filter(unwanted.negate()).forEach(result::appendCodePoint);
            return result.toString();
        };
    }

    /** Character by character: unlike {@link String#toLowerCase}, the reference writes no final sigma. */
    static String lowercase(String text) {
        StringBuilder result = new StringBuilder(text.length());
        text.codePoints().forEach(codePoint -> {
            result.appendCodePoint(Character.toLowerCase(codePoint));
            if (codePoint == 'İ') {
                result.appendCodePoint(0x307); // It keeps its dot, as a mark.
            }
        });
        return result.toString();
    }

    static Normalizer unicode(java.text.Normalizer.Form form) {
        return (text, atStart) -> {
            StringBuilder result = new StringBuilder();
            int done = 0;
            int marks = 0;
            int i = 0;
            while (i < text.length()) {
                int codePoint = text.codePointAt(i);
                // The half-width voicing signs are letters, but decompose into marks.
                marks = Characters.isMark(codePoint) || codePoint == 0xFF9E || codePoint == 0xFF9F ? marks + 1 : 0;
                if (marks > MAX_MARKS) {
                    result.append(java.text.Normalizer.normalize(text.substring(done, i), form));
                    done = i;
                    marks = 1;
                }
                i += Character.charCount(codePoint);
            }
            return result.append(java.text.Normalizer.normalize(text.substring(done), form))
                    .toString();
        };
    }

    static Normalizer sequence(List<Normalizer> steps) {
        return (text, atStart) -> {
            String result = text;
            for (Normalizer step : steps) {
                result = step.apply(result, atStart);
                if (result.length() > MAX_GROWTH * (text.length() + 1L)) {
                    throw new IllegalArgumentException("The tokenizer's normalizer makes the text more than "
                            + MAX_GROWTH + " times as long. Its file is faulty.");
                }
            }
            return result;
        };
    }
}
