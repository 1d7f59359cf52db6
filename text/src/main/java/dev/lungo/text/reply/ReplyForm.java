package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Term;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parts that one reply may have. Its grammar and its parser read a text in the same way. */
public final class ReplyForm {
    final @Nullable Thinking thinking;
    /** Whether the prompt has already opened the reasoning. */
    final boolean startsInThought;

    final ToolSyntax syntax;
    private final Wishes wishes;

    ReplyForm(@Nullable Thinking thinking, boolean startsInThought, ToolSyntax syntax, Wishes wishes) {
        this.thinking = thinking;
        this.startsInThought = startsInThought;
        this.syntax = syntax;
        this.wishes = wishes;
    }

    /** Text alone, as a completion has. */
    public static ReplyForm plain(@Nullable Function<Grammar, Term> answer) {
        return new ReplyForm(
                null, false, ToolSyntax.TAGGED, new Wishes(Map.of(), Wishes.Calls.FORBIDDEN, false, answer, false));
    }

    public boolean isConstrained() {
        return wishes.answer() != null || !wishes.tools().isEmpty();
    }

    /** Special tokens with these spellings must reach the grammar and the parser. */
    public List<String> markers() {
        List<String> markers = new ArrayList<>(wishes.mayCall() ? syntax.markers() : List.of());
        if (thinking != null) {
            markers.addAll(List.of(thinking.open(), thinking.close()));
        }
        return markers;
    }

    /** @throws IllegalArgumentException if a schema or pattern cannot be used */
    public Term compile(Grammar grammar) {
        Term answer = answer(grammar);
        if (thinking == null) {
            return answer;
        }
        Term afterThought = answer;
        for (int i = 0; i < Thinking.GAP; i++) {
            afterThought = grammar.fork("\n", afterThought, answer);
        }
        Term thought = grammar.until(thinking.close(), afterThought, false);
        return startsInThought ? thought : grammar.fork(thinking.open(), thought, answer);
    }

    /** The beginnings of an answer that make it a call. */
    List<String> openers() {
        return wishes.mayCall() ? syntax.openers(wishes.tools().keySet(), hasFormat()) : List.of();
    }

    /** Whether calls may also come after some text. A constrained text may hold the marker, so then they may not. */
    boolean callsFollowText() {
        return wishes.mayCall() && syntax != ToolSyntax.BARE && !hasFormat();
    }

    private boolean hasFormat() {
        return wishes.answer() != null && wishes.calls() != Wishes.Calls.REQUIRED;
    }

    private Term answer(Grammar grammar) {
        Term text =
                wishes.answer() == null ? grammar.anyText() : wishes.answer().apply(grammar);
        if (text.isNothing()) {
            throw new IllegalArgumentException("No text can satisfy the constraint.");
        } else if (wishes.tools().isEmpty() || (hasFormat() && !wishes.mayCall())) {
            return text;
        }
        Term calls = wishes.mayCall() ? calls(grammar) : Term.NOTHING;
        if (wishes.calls() == Wishes.Calls.REQUIRED) {
            return calls;
        } else if (syntax != ToolSyntax.BARE && !hasFormat()) {
            return grammar.until(syntax.opener, grammar.after(calls, syntax.opener), true);
        }
        for (String opener : syntax.openers(wishes.tools().keySet(), hasFormat())) {
            text = grammar.fork(opener, grammar.after(calls, opener), text);
        }
        return text;
    }

    private Term calls(Grammar grammar) {
        Map<String, Term> arguments = new LinkedHashMap<>();
        wishes.tools()
                .forEach((name, schema) -> arguments.put(
                        name, JsonSchema.compileObject(grammar, schema, "the parameters of the tool " + name)));
        return syntax.calls(grammar, arguments, wishes.severalCalls());
    }
}
