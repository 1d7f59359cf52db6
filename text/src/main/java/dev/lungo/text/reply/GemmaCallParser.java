package dev.lungo.text.reply;

import static java.util.Objects.requireNonNull;

import dev.lungo.text.constraint.Spelling;
import org.jspecify.annotations.Nullable;

/** Turns {@link GemmaCalls} into JSON. */
final class GemmaCallParser implements CallParser {
    private final ReplyParser.Sink sink;
    /** Since the latest arguments ended. */
    private final StringBuilder read = new StringBuilder();

    private @Nullable Spelling arguments;

    GemmaCallParser(ReplyParser.Sink sink) {
        this.sink = sink;
    }

    @Override
    public void accept(int c) {
        if (arguments == null) {
            if (c != '{') {
                read.appendCodePoint(c);
                return;
            }
            sink.call(read.substring(read.indexOf(GemmaCalls.NAME_LEAD) + GemmaCalls.NAME_LEAD.length()));
            read.setLength(0);
            arguments = GemmaObject.START;
        }
        Spelling.Step step = requireNonNull(arguments.step(c));
        if (!step.json().isEmpty()) {
            sink.arguments(step.json());
        }
        arguments = step.next();
    }

    @Override
    public boolean isBetweenCalls() {
        return arguments == null && read.indexOf(GemmaCalls.OPENER) < 0;
    }

    @Override
    public boolean isWithinArguments() {
        return arguments != null;
    }
}
