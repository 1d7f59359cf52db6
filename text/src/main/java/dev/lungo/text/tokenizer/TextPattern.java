package dev.lungo.text.tokenizer;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A pattern from a tokenizer's file, run under a budget so that no pattern and no text can hang the process. */
final class TextPattern {
    /** Far above the need of patterns that run in linear time, as those of the supported families do. */
    private static final int READS_PER_CHARACTER = 500;

    /** Receives consecutive stretches that cover the text. */
    interface Stretches {
        void accept(int from, int to, boolean matched);
    }

    private final String source;
    private final Pattern pattern;

    private TextPattern(String source, Pattern pattern) {
        this.source = source;
        this.pattern = pattern;
    }

    static TextPattern literal(String text) {
        return new TextPattern(text, Pattern.compile(text, Pattern.LITERAL));
    }

    /** @param regex in Oniguruma's syntax, as {@code tokenizer.json} has it */
    static TextPattern regex(String regex) {
        return new TextPattern(regex, OnigurumaSyntax.compile(regex));
    }

    void scan(String text, Stretches stretches) {
        Matcher matcher = pattern.matcher(new MeteredText(text));
        int done = 0;
        int searchFrom = 0;
        while (searchFrom <= text.length() && find(matcher, searchFrom)) {
            int start = matcher.start();
            int end = matcher.end();
            // Oniguruma passes over an empty match that touches the match before it.
            boolean passedOver = (start == end && start == done && start > 0) || splitsPair(text, start);
            if (!passedOver) {
                if (done < start) {
                    stretches.accept(done, start, false);
                }
                stretches.accept(start, end, true);
                done = end;
            }
            searchFrom = passedOver || start == end ? start + 1 : end;
        }
        if (done < text.length()) {
            stretches.accept(done, text.length(), false);
        }
    }

    private static boolean splitsPair(String text, int index) {
        return index < text.length() && Character.isLowSurrogate(text.charAt(index));
    }

    private boolean find(Matcher matcher, int from) {
        try {
            return matcher.find(from);
        } catch (StackOverflowError e) {
            // java.util.regex recurses once for each repeat of a group. It holds no lock and changes nothing shared.
            throw tooCostly();
        }
    }

    private IllegalArgumentException tooCostly() {
        return new IllegalArgumentException("The tokenizer's pattern " + Section.quote(source)
                + " takes too much work on this text. Break up long runs of like characters, or fix the pattern.");
    }

    private final class MeteredText implements CharSequence {
        private final String text;
        private long readsLeft;

        MeteredText(String text) {
            this.text = text;
            this.readsLeft = READS_PER_CHARACTER * (text.length() + 1L);
        }

        @Override
        public char charAt(int index) {
            if (--readsLeft < 0) {
                throw tooCostly();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int from, int to) {
            return text.subSequence(from, to);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
