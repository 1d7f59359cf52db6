package dev.lungo.engine;

import dev.lungo.text.reply.ReplyParser;
import dev.lungo.text.stream.StopFilter;
import dev.lungo.text.stream.TextStream;
import dev.lungo.text.tokenizer.Tokenizer;
import dev.lungo.tooling.stream.Delta;
import dev.lungo.tooling.stream.TokenScore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Turns a reply's tokens into reasoning, text and tool calls. Stop strings are sought only in the text. */
final class ReplyParts implements ReplyParser.Sink {
    private static final String ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    /** What Mistral's templates insist on. */
    private static final int ID_LENGTH = 9;

    private final TextStream stream;
    private final ReplyParser parser;
    private final StopFilter stops;

    // Since the last delta.
    private final StringBuilder reasoning = new StringBuilder();
    private final StringBuilder unfiltered = new StringBuilder();
    private final StringBuilder text = new StringBuilder();
    private final List<Delta.Call> pieces = new ArrayList<>();

    private int calls;

    ReplyParts(Tokenizer tokenizer, Prompt prompt) {
        stream = new TextStream(tokenizer, prompt.markers(), prompt.continuesText());
        parser = prompt.form().parser(this);
        stops = new StopFilter(prompt.stops());
    }

    Delta accept(int token, List<TokenScore> scores) {
        parser.accept(stream.accept(token));
        filter(false);
        return take(1, scores);
    }

    /** What was held back. */
    Delta finish() {
        parser.accept(stream.finish());
        parser.finish();
        filter(true);
        return take(0, List.of());
    }

    boolean stopped() {
        return stops.stopped();
    }

    boolean hasCalls() {
        return calls > 0;
    }

    boolean isAfterCall() {
        return hasCalls() && parser.isOutsideCalls();
    }

    boolean isWithinCall() {
        return hasCalls() && parser.isWithinCall();
    }

    @Override
    public void reasoning(CharSequence more) {
        reasoning.append(more);
    }

    @Override
    public void text(CharSequence more) {
        unfiltered.append(more);
    }

    @Override
    public void call(String name) {
        filter(true);
        if (!stopped()) {
            StringBuilder id = new StringBuilder();
            ThreadLocalRandom.current()
                    .ints(ID_LENGTH, 0, ID_CHARACTERS.length())
                    .forEach(index -> id.append(ID_CHARACTERS.charAt(index)));
            pieces.add(new Delta.Call(calls++, id.toString(), name, ""));
        }
    }

    @Override
    public void arguments(CharSequence more) {
        if (!stopped()) {
            Delta.Call last = pieces.isEmpty() ? new Delta.Call(calls - 1, null, null, "") : pieces.removeLast();
            pieces.add(new Delta.Call(last.index(), last.id(), last.name(), last.arguments() + more));
        }
    }

    private void filter(boolean textIsOver) {
        text.append(stops.accept(unfiltered.toString())).append(textIsOver ? stops.finish() : "");
        unfiltered.setLength(0);
    }

    private Delta take(int tokens, List<TokenScore> scores) {
        Delta delta = new Delta(tokens, reasoning.toString(), text.toString(), List.copyOf(pieces), scores);
        reasoning.setLength(0);
        text.setLength(0);
        pieces.clear();
        return delta;
    }
}
