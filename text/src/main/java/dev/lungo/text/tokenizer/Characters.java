package dev.lungo.text.tokenizer;

/** Unicode properties as the reference tokenizer defines them, where {@link Character} differs. */
final class Characters {
    /** SentencePiece's stand-in for a space. */
    static final String METASPACE = "▁";

    private Characters() {}

    /** Unicode's White_Space, all of which is in the basic plane. */
    static boolean isWhiteSpace(char c) {
        return Character.isSpaceChar(c) || (c >= '\t' && c <= '\r') || c == 0x85;
    }

    static boolean isWhiteSpaceCodePoint(int codePoint) {
        return Character.isBmpCodePoint(codePoint) && isWhiteSpace((char) codePoint);
    }

    /** Unicode's punctuation, and ASCII's symbols too. */
    static boolean isPunctuation(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONNECTOR_PUNCTUATION,
                    Character.DASH_PUNCTUATION,
                    Character.START_PUNCTUATION,
                    Character.END_PUNCTUATION,
                    Character.INITIAL_QUOTE_PUNCTUATION,
                    Character.FINAL_QUOTE_PUNCTUATION,
                    Character.OTHER_PUNCTUATION -> true;
            case Character.MATH_SYMBOL, Character.CURRENCY_SYMBOL, Character.MODIFIER_SYMBOL -> codePoint < 0x80;
            default -> false;
        };
    }

    static boolean isWhiteSpaceOrMetaspace(char c) {
        return isWhiteSpace(c) || c == METASPACE.charAt(0);
    }

    static boolean isMark(int codePoint) {
        int type = Character.getType(codePoint);
        return type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK
                || type == Character.ENCLOSING_MARK;
    }

    static boolean isWordPart(int codePoint) {
        return Character.isAlphabetic(codePoint)
                || Character.isDigit(codePoint)
                || isMark(codePoint)
                || Character.getType(codePoint) == Character.CONNECTOR_PUNCTUATION
                || codePoint == 0x200C
                || codePoint == 0x200D;
    }

    /** Replaces each lone surrogate, which has no UTF-8, by U+FFFD. Indices do not move. */
    static String wellFormed(String text) {
        char[] repaired = null;
        int i = 0;
        while (i < text.length()) {
            int codePoint = text.codePointAt(i);
            if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                if (repaired == null) {
                    repaired = text.toCharArray();
                }
                repaired[i] = 0xFFFD;
            }
            i += Character.charCount(codePoint);
        }
        return repaired == null ? text : new String(repaired);
    }
}
