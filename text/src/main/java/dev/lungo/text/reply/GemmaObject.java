package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Spelling;
import dev.lungo.text.constraint.Term;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gemma 4's arguments, outside their strings: JSON with bare keys, and with a marker around strings, which have no
 * escapes.
 *
 * @param open the brackets that are not yet closed
 */
record GemmaObject(String open, boolean beforeKey) implements Spelling {
    static final String QUOTE = "<|\"|>";
    static final GemmaObject START = new GemmaObject("", false);

    private static final RawText STRING = RawText.string(List.of(QUOTE));
    private static final RawText KEY = RawText.string(List.of(":"));

    @Override
    public @Nullable Step step(int c) {
        String same = Character.toString(c);
        GemmaObject afterText = new GemmaObject(open, false);
        if (c == QUOTE.charAt(0)) {
            return new Step("\"", new Opening(1, new Within(STRING, "", afterText)));
        } else if (c == '"') {
            return null;
        } else if (c == ' ' || c == '\n' || c == '\t') {
            return new Step(same, this);
        } else if (beforeKey && c != '}') {
            Step first = new Within(KEY, ":", afterText).step(c);
            return new Step("\"" + first.json(), first.next());
        }
        return switch (c) {
            case '{', '[' -> new Step(same, new GemmaObject(open + same, c == '{'));
            case '}', ']' ->
                new Step(same, open.length() > 1 ? new GemmaObject(open.substring(0, open.length() - 1), false) : null);
            default -> new Step(same, new GemmaObject(open, c == ',' && open.endsWith("{")));
        };
    }

    @Override
    public boolean fits(Grammar grammar, Term json) {
        return true;
    }

    @Override
    public boolean passesPlainText() {
        return false;
    }

    /** Within the marker that opens a string. */
    private record Opening(int matched, Within string) implements Spelling {
        @Override
        public @Nullable Step step(int c) {
            Spelling next = matched + 1 == QUOTE.length() ? string : new Opening(matched + 1, string);
            return c == QUOTE.charAt(matched) ? new Step("", next) : null;
        }

        @Override
        public boolean fits(Grammar grammar, Term json) {
            return true;
        }

        @Override
        public boolean passesPlainText() {
            return false;
        }
    }

    /** Within a string or a key, whose end also stands for {@code suffix}. */
    private record Within(RawText text, String suffix, GemmaObject then) implements Spelling {
        @Override
        public Step step(int c) {
            Step step = text.step(c);
            return step.next() instanceof RawText rest
                    ? new Step(step.json(), new Within(rest, suffix, then))
                    : new Step(step.json() + suffix, then);
        }

        @Override
        public boolean fits(Grammar grammar, Term json) {
            return text.fits(grammar, json);
        }

        @Override
        public boolean passesPlainText() {
            return text.passesPlainText();
        }
    }
}
