package dev.lungo.text.constraint;

import java.util.HexFormat;

/** The rest of a JSON string, with its closing quote, whose unescaped text must be one of {@code content}. */
record Quoted(Term content) implements Shape.Machine {
    private static final String ESCAPE_LETTERS = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    static Term of(Grammar grammar, Term content) {
        return content.isNothing() ? Term.NOTHING : grammar.machine(new Quoted(content), false);
    }

    @Override
    public Term step(Grammar grammar, int c) {
        if (c == '"') {
            return content.mayEnd ? Term.DONE : Term.NOTHING;
        } else if (c == '\\') {
            return new Escape(content, 0, Escape.AT_LETTER, 0).ifPossible(grammar);
        }
        return c < ' ' ? Term.NOTHING : of(grammar, grammar.step(content, c));
    }

    /**
     * Within an escape.
     *
     * @param high the first half of a surrogate pair, once it has been read, or else 0
     * @param digits how many hexadecimal digits have been read, or what comes before them
     */
    record Escape(Term content, int high, int digits, int value) implements Shape.Machine {
        static final int AT_BACKSLASH = -2;
        static final int AT_LETTER = -1;
        private static final int DIGITS = 4;

        @Override
        public Term step(Grammar grammar, int c) {
            if (digits < 0) {
                if (c == (digits == AT_LETTER ? 'u' : '\\')) {
                    return new Escape(content, high, digits + 1, 0).ifPossible(grammar);
                }
                int letter = high == 0 ? ESCAPE_LETTERS.indexOf(c) : -1;
                return letter < 0 ? Term.NOTHING : of(grammar, grammar.step(content, ESCAPED.charAt(letter)));
            }
            if (!HexFormat.isHexDigit(c)) {
                return Term.NOTHING;
            }
            int more = value << 4 | HexFormat.fromHexDigit(c);
            return digits + 1 < DIGITS
                    ? new Escape(content, high, digits + 1, more).ifPossible(grammar)
                    : afterUnit(grammar, (char) more);
        }

        private Term afterUnit(Grammar grammar, char unit) {
            if (Character.isLowSurrogate(unit) != (high != 0)) {
                return Term.NOTHING;
            } else if (Character.isHighSurrogate(unit)) {
                return new Escape(content, unit, AT_BACKSLASH, 0).ifPossible(grammar);
            }
            return of(grammar, grammar.step(content, high == 0 ? unit : pair(high, unit)));
        }

        Term ifPossible(Grammar grammar) {
            return canBeCompleted(grammar) ? grammar.machine(this, false) : Term.NOTHING;
        }

        private boolean canBeCompleted(Grammar grammar) {
            int openBits = 4 * (DIGITS - Math.max(0, digits));
            int first = value << openBits;
            int last = first + (1 << openBits) - 1;
            if (high != 0) {
                return grammar.canStartWith(
                        content,
                        pair(high, Math.max(first, Character.MIN_LOW_SURROGATE)),
                        pair(high, Math.min(last, Character.MAX_LOW_SURROGATE)));
            }
            return grammar.canStartWith(content, first, last)
                    || grammar.canStartWith(
                            content,
                            pair(Math.max(first, Character.MIN_HIGH_SURROGATE), Character.MIN_LOW_SURROGATE),
                            pair(Math.min(last, Character.MAX_HIGH_SURROGATE), Character.MAX_LOW_SURROGATE));
        }

        /** Rises with both halves, even outside their ranges, so that an empty range of units stays empty. */
        private static int pair(int high, int low) {
            return Character.MIN_SUPPLEMENTARY_CODE_POINT
                    + ((high - Character.MIN_HIGH_SURROGATE) << 10)
                    + (low - Character.MIN_LOW_SURROGATE);
        }
    }
}
