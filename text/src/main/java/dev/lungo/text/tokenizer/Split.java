package dev.lungo.text.tokenizer;

/**
 * Cuts text where a pattern matches.
 *
 * @param invert whether the delimiters are the stretches that do not match
 */
record Split(TextPattern pattern, Behavior behavior, boolean invert) implements PreTokenizer {
    /** GPT-2's rule, which {@code ByteLevel} implies. */
    static final String GPT2 = "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";

    /** What becomes of a delimiter. */
    enum Behavior {
        REMOVED,
        ISOLATED,
        MERGED_WITH_PREVIOUS,
        MERGED_WITH_NEXT,
        CONTIGUOUS;

        boolean joins(boolean previousIsDelimiter, boolean isDelimiter) {
            return switch (this) {
                case REMOVED, ISOLATED -> false;
                case MERGED_WITH_PREVIOUS -> isDelimiter && !previousIsDelimiter;
                case MERGED_WITH_NEXT -> previousIsDelimiter && !isDelimiter;
                case CONTIGUOUS -> previousIsDelimiter == isDelimiter;
            };
        }
    }

    static Split isolating(String regex) {
        return new Split(TextPattern.regex(regex), Behavior.ISOLATED, false);
    }

    @Override
    public void split(String text, boolean first, Words words) {
        var cutter = new TextPattern.Stretches() {
            private int wordStart;
            private boolean previousIsDelimiter;

            @Override
            public void accept(int from, int to, boolean matched) {
                boolean isDelimiter = matched != invert;
                if (!behavior.joins(previousIsDelimiter, isDelimiter)) {
                    endWord(from);
                }
                if (isDelimiter && behavior == Behavior.REMOVED) {
                    wordStart = to;
                }
                previousIsDelimiter = isDelimiter;
            }

            void endWord(int end) {
                if (wordStart < end) {
                    words.accept(text.substring(wordStart, end), first && wordStart == 0);
                }
                wordStart = end;
            }
        };
        pattern.scan(text, cutter);
        cutter.endWord(text.length());
    }
}
