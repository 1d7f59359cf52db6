package dev.lungo.text.template;

import dev.lungo.text.PromptText;
import java.util.BitSet;

/** Builds a {@link Text} within the sandbox's limits, keeping each character's origin. */
final class TextBuilder {
    private final StringBuilder chars = new StringBuilder();
    private final BitSet literal = new BitSet();
    private int paidChars = Text.SMALL_CHARS;

    TextBuilder append(Text text) {
        text.appendTo(this);
        return this;
    }

    TextBuilder append(Text text, int from, int to) {
        String source = text.string();
        int start = reserve(to - from);
        chars.append(source, from, to);
        if (text.isMixed()) {
            for (int i = from; i < to; i++) {
                if (text.isLiteral(i)) {
                    literal.set(start + i - from);
                }
            }
        } else if (text.hasLiteral()) {
            literal.set(start, chars.length());
        }
        return this;
    }

    /** Appends the interpreter's own words. */
    TextBuilder append(String text) {
        return append(text, false);
    }

    TextBuilder append(String text, boolean isLiteral) {
        int start = reserve(text.length());
        chars.append(text);
        if (isLiteral) {
            literal.set(start, chars.length());
        }
        return this;
    }

    TextBuilder repeat(Text text, long times) {
        if (!text.isEmpty() && times > 0) {
            Sandbox.checkTextLength(Math.min(times, Integer.MAX_VALUE) * text.length());
            for (long i = 0; i < times; i++) {
                append(text, 0, text.length());
            }
        }
        return this;
    }

    private int reserve(int more) {
        long wanted = (long) chars.length() + more;
        Sandbox.spend(1);
        if (wanted > paidChars) {
            Sandbox.checkTextLength(wanted);
            // Two bytes a character, and one towards spare capacity and the mask.
            Sandbox.allocate(3 * (wanted - paidChars));
            paidChars = (int) wanted;
        }
        return chars.length();
    }

    /** Ends this builder's use. */
    Text build() {
        boolean any = !literal.isEmpty();
        boolean mixed = any && literal.nextClearBit(0) < chars.length();
        return new Text(chars.toString(), any, mixed ? literal : null, false);
    }

    PromptText toPrompt() {
        return new PromptText(chars.toString(), literal);
    }
}
