package dev.lungo.text.constraint;

import org.jspecify.annotations.Nullable;

/**
 * How far a text has come, byte by byte.
 *
 * @param bits those of a character that is not yet whole
 * @param missing how many of its bytes are still to come
 * @param least the lowest code point that a character of its length may have
 */
record Position(Term term, int bits, int missing, int least) {
    Position(Term term) {
        this(term, 0, 0, 0);
    }

    boolean mayEnd() {
        return missing == 0 && term.mayEnd;
    }

    /** Null if no text goes on this way. */
    @Nullable
    Position after(Grammar grammar, byte[] bytes) {
        Position position = this;
        for (int i = 0; i < bytes.length && position != null; i++) {
            position = position.after(grammar, bytes[i] & 0xFF);
        }
        return position;
    }

    private @Nullable Position after(Grammar grammar, int b) {
        if (((b & 0xC0) == 0x80) != (missing > 0) || b >= 0xF8) {
            return null;
        }
        Position next = missing > 0
                ? new Position(term, bits << 6 | (b & 0x3F), missing - 1, least)
                : b >= 0xF0
                        ? new Position(term, b & 0x07, 3, 0x10000)
                        : b >= 0xE0
                                ? new Position(term, b & 0x0F, 2, 0x800)
                                : b >= 0xC0 ? new Position(term, b & 0x1F, 1, 0x80) : new Position(term, b, 0, 0);
        int first = next.bits << (6 * next.missing);
        int last = first + (1 << (6 * next.missing)) - 1;
        if (!grammar.canStartWith(term, Math.max(first, next.least), last)) {
            return null;
        }
        return next.missing > 0 ? next : new Position(grammar.step(term, first));
    }
}
