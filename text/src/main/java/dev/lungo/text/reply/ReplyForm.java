package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Term;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parts that one reply may have. Its grammar and its parser read a text in the same way. */
public sealed interface ReplyForm permits InlineForm, HarmonyForm {
    /** Text alone, as a completion has. */
    static ReplyForm plain(@Nullable Function<Grammar, Term> answer) {
        Wishes wishes = new Wishes(Map.of(), Wishes.Calls.FORBIDDEN, false, answer, false);
        return new InlineForm(null, false, JsonCalls.TAGGED, List.of(), wishes);
    }

    boolean isConstrained();

    /** Special tokens with these spellings must reach the grammar and the parser. */
    List<String> markers();

    /** @throws IllegalArgumentException if a schema or pattern cannot be used */
    Term compile(Grammar grammar);

    /** A constrained form must have been compiled, and its parsers run on the thread that uses the grammar. */
    ReplyParser parser(ReplyParser.Sink sink);
}
