package dev.lungo.text;

import java.util.BitSet;

/** A rendered prompt that remembers which characters came from users, so that those never become control tokens. */
public final class PromptText {
    private final String text;
    private final BitSet literal;

    /** @param literal the indices of the characters that must stay ordinary text */
    public PromptText(String text, BitSet literal) {
        this.text = text;
        this.literal = (BitSet) literal.clone();
    }

    /** Text whose author may spell control tokens anywhere. */
    public static PromptText trusted(String text) {
        return new PromptText(text, new BitSet());
    }

    /** Text that is a user's from end to end. */
    public static PromptText literal(String text) {
        BitSet all = new BitSet();
        all.set(0, text.length());
        return new PromptText(text, all);
    }

    public String text() {
        return text;
    }

    /** Whether a control token may be read from the characters {@code [from, to)}. */
    public boolean mayHoldControlToken(int from, int to) {
        return literal.get(from, to).isEmpty();
    }

    /** Whether all the characters {@code [from, to)} came from users. */
    public boolean isLiteral(int from, int to) {
        return literal.get(from, to).cardinality() == to - from;
    }

    /** Whether the template itself ended with this marker, apart from white space. */
    public boolean endsWithMarker(String marker) {
        String stripped = text.stripTrailing();
        return stripped.endsWith(marker) && mayHoldControlToken(stripped.length() - marker.length(), stripped.length());
    }

    public PromptText followedBy(String trusted) {
        return new PromptText(text + trusted, literal);
    }
}
