package dev.lungo.text.reply;

import dev.lungo.text.Json;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Spelling;
import dev.lungo.text.constraint.Term;
import java.util.List;

/**
 * Text without escapes, up to and with the first of some ASCII markers.
 *
 * @param isString whether it stands for the rest of a JSON string, with the closing quote, or else for itself
 * @param held what may be a marker's beginning
 */
record RawText(List<String> ends, boolean isString, String held) implements Spelling {
    static RawText string(List<String> ends) {
        return new RawText(ends, true, "");
    }

    static RawText verbatim(List<String> ends) {
        return new RawText(ends, false, "");
    }

    /** As it stands between the quotes of a JSON string. */
    static String escaped(String text) {
        String quoted = Json.write(text);
        return quoted.substring(1, quoted.length() - 1);
    }

    @Override
    public Step step(int c) {
        String read = held + Character.toString(c);
        if (ends.contains(read)) {
            return new Step(closing(), null);
        }
        int free = 0;
        while (!beginsAnEnd(read.substring(free))) {
            free++;
        }
        return new Step(translated(read.substring(0, free)), new RawText(ends, isString, read.substring(free)));
    }

    @Override
    public boolean fits(Grammar grammar, Term json) {
        Term closed = grammar.after(json, closing());
        return (isString ? !closed.isNothing() : closed.mayEnd())
                || !grammar.after(json, translated(held)).isNothing();
    }

    @Override
    public boolean passesPlainText() {
        return held.isEmpty() && ends.stream().allMatch(end -> end.startsWith("<") || end.startsWith("\n"));
    }

    private boolean beginsAnEnd(String text) {
        return ends.stream().anyMatch(end -> end.startsWith(text));
    }

    private String closing() {
        return isString ? "\"" : "";
    }

    private String translated(String text) {
        return isString ? escaped(text) : text;
    }
}
