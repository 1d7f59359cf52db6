package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Regex;
import dev.lungo.text.constraint.Term;
import java.util.ArrayList;
import java.util.List;

/**
 * A reply of gpt-oss: messages whose headers name a channel. The last is the answer or a call, so there is one call at
 * most.
 */
record HarmonyForm(Wishes wishes, boolean reasons) implements ReplyForm {
    static final String CHANNEL = "<|channel|>";
    static final String MESSAGE = "<|message|>";
    static final String END = "<|end|>";
    static final String RECIPIENT = " to=functions.";
    static final List<String> MARKERS = List.of("<|start|>", CHANNEL, "<|constrain|>", MESSAGE, END);

    private static final String NEXT = "<|start|>assistant";
    private static final String ANALYSIS = CHANNEL + "analysis" + MESSAGE;
    private static final String COMMENTARY = CHANNEL + "commentary";
    private static final String FINAL = CHANNEL + "final";

    static boolean isUsedBy(String templateSource) {
        return templateSource.contains(CHANNEL) && templateSource.contains(MESSAGE) && templateSource.contains(END);
    }

    /** The template cannot switch reasoning off, so the prompt goes on past it. */
    String promptEnd() {
        return reasons ? "" : startsInAnswer() ? FINAL + MESSAGE : ANALYSIS + END + NEXT;
    }

    boolean startsInAnswer() {
        return !reasons && !wishes.mayCall();
    }

    @Override
    public boolean isConstrained() {
        return wishes.constrain();
    }

    @Override
    public List<String> markers() {
        return MARKERS;
    }

    @Override
    public Term compile(Grammar g) {
        Term text = wishes.answer() == null ? g.until(END, Term.DONE, true) : wishes.text(g);
        if (startsInAnswer()) {
            return text;
        }
        Term body = g.until(END, g.literal(NEXT), false);
        Term beforeJson = g.sequence(Regex.whole(g, "( json| ?<\\|constrain\\|> ?json)?"), g.literal(MESSAGE));
        Term last = wishes.mayCall() ? call(g, beforeJson) : Term.NOTHING;
        if (wishes.calls() != Wishes.Calls.REQUIRED) {
            last = g.either(last, g.sequence(g.literal(FINAL), beforeJson, text));
        }
        boolean mayAnnounce = wishes.mayCall() && wishes.calls() == Wishes.Calls.ALLOWED && wishes.answer() == null;
        // One of each, or a model that is kept from answering would go on thinking for ever.
        return g.sequence(
                reasons ? g.optional(g.sequence(g.literal(ANALYSIS), body)) : Term.DONE,
                mayAnnounce ? g.optional(g.sequence(g.literal(COMMENTARY + MESSAGE), body)) : Term.DONE,
                last);
    }

    @Override
    public ReplyParser parser(ReplyParser.Sink sink) {
        return new HarmonyParser(this, sink);
    }

    /** The template puts the recipient before the channel, and the models mostly after it. */
    private Term call(Grammar g, Term beforeJson) {
        Term channel = g.either(g.literal(COMMENTARY), g.literal(CHANNEL + "analysis"));
        List<Term> before = new ArrayList<>();
        List<Term> after = new ArrayList<>();
        Wishes.arguments(g, wishes.tools()).forEach((name, arguments) -> {
            before.add(g.sequence(g.literal(name), channel, beforeJson, arguments));
            after.add(g.sequence(g.literal(name), beforeJson, arguments));
        });
        return g.either(
                g.sequence(g.literal(RECIPIENT), g.either(before)),
                g.sequence(reasons ? channel : g.literal(COMMENTARY), g.literal(RECIPIENT), g.either(after)));
    }
}
