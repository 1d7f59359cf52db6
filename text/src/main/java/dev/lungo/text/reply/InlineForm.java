package dev.lungo.text.reply;

import static java.util.Objects.requireNonNull;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Term;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A reply that is one text, with markers around its reasoning and calls. */
final class InlineForm implements ReplyForm {
    final @Nullable Thinking thinking;
    /** Whether the prompt has already opened the reasoning. */
    final boolean startsInThought;

    final ToolSyntax syntax;
    /** Markers that are dropped from the reasoning and from free text. */
    final List<String> strays;

    final Wishes wishes;
    private ToolSyntax.@Nullable Compiled compiled;

    InlineForm(
            @Nullable Thinking thinking,
            boolean startsInThought,
            ToolSyntax syntax,
            List<String> strays,
            Wishes wishes) {
        this.thinking = thinking;
        this.startsInThought = startsInThought;
        this.syntax = syntax;
        this.strays = strays;
        this.wishes = wishes;
    }

    @Override
    public boolean isConstrained() {
        return wishes.constrain();
    }

    @Override
    public ReplyParser parser(ReplyParser.Sink sink) {
        return new InlineParser(
                this, wishes.mayCall() ? requireNonNull(compiled).parser().apply(sink) : null, sink);
    }

    @Override
    public List<String> markers() {
        List<String> markers = new ArrayList<>(wishes.mayCall() ? syntax.markers() : List.of());
        if (thinking != null) {
            markers.addAll(List.of(thinking.marker(), thinking.close()));
        }
        return markers;
    }

    @Override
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
        return wishes.mayCall() && syntax != JsonCalls.BARE && !hasFormat();
    }

    private boolean hasFormat() {
        return wishes.answer() != null && wishes.calls() != Wishes.Calls.REQUIRED;
    }

    private Term answer(Grammar grammar) {
        Term text = wishes.text(grammar);
        if (wishes.tools().isEmpty() || (hasFormat() && !wishes.mayCall())) {
            return text;
        }
        Term calls = wishes.mayCall() ? calls(grammar) : Term.NOTHING;
        if (wishes.calls() == Wishes.Calls.REQUIRED) {
            return calls;
        } else if (syntax != JsonCalls.BARE && !hasFormat()) {
            return grammar.until(syntax.opener(), grammar.after(calls, syntax.opener()), true);
        }
        for (String opener : syntax.openers(wishes.tools().keySet(), hasFormat())) {
            text = grammar.fork(opener, grammar.after(calls, opener), text);
        }
        return text;
    }

    private Term calls(Grammar grammar) {
        compiled = syntax.compile(grammar, wishes.tools(), wishes.severalCalls());
        return compiled.term();
    }
}
