package dev.lungo.text.constraint;

import org.jspecify.annotations.Nullable;

/**
 * A state in translating another notation into JSON. Masks and parsers take the same steps, so what a parser gives out
 * is the very JSON that the schema allowed. Equal states must be equal objects.
 */
public interface Spelling {
    /** @param next null once the value is over */
    record Step(String json, @Nullable Spelling next) {}

    /** Null if the notation has no place for the character here. */
    @Nullable
    Step step(int c);

    /** Whether what has been read, but not yet translated, can still lead to a text of this term. */
    boolean fits(Grammar grammar, Term json);

    /** Whether text without quotes, backslashes, control characters, {@code <} and {@code [} now stays as it is. */
    boolean passesPlainText();

    /** The texts that translate to those of a term. */
    default Term of(Grammar grammar, Term json) {
        return json.isNothing() || !fits(grammar, json)
                ? Term.NOTHING
                : grammar.machine(new Spelled(json, this), false);
    }
}
