package dev.lungo.text.reply;

import dev.lungo.text.constraint.Spelling;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a {@link HarmonyForm}. Without tools or a constraint no grammar vouches for the text, so any header will do. */
final class HarmonyParser implements ReplyParser {
    private enum Part {
        HEADER,
        BODY,
        CONSTRAINED_TEXT,
        ARGUMENTS
    }

    private static final Pattern FUNCTION = Pattern.compile(Pattern.quote(HarmonyForm.RECIPIENT) + "([^ <]+)");
    private static final List<String> HEADER_STARTS = List.of("<|", " to=");
    private static final RawText BODY = RawText.verbatim(List.of(HarmonyForm.END));

    private final Wishes wishes;
    private final Sink sink;
    private final StrayMarkers reasoning;
    private final StrayMarkers text;
    private final StringBuilder header = new StringBuilder();
    private final JsonNesting nesting = new JsonNesting();
    private Part part = Part.HEADER;
    private RawText body = BODY;
    private StrayMarkers out;

    HarmonyParser(HarmonyForm form, Sink sink) {
        this.sink = sink;
        wishes = form.wishes();
        reasoning = new StrayMarkers(HarmonyForm.MARKERS, sink::reasoning);
        text = new StrayMarkers(HarmonyForm.MARKERS, sink::text);
        out = text;
        if (form.startsInAnswer()) {
            beginText();
        }
    }

    @Override
    public void accept(String more) {
        more.codePoints().forEach(this::accept);
    }

    @Override
    public void finish() {
        out.accept(body.held());
        endBody();
    }

    @Override
    public boolean isWithinCall() {
        return part == Part.ARGUMENTS;
    }

    @Override
    public boolean isOutsideCalls() {
        return !isWithinCall();
    }

    private void accept(int c) {
        switch (part) {
            case HEADER -> readHeader(header.appendCodePoint(c).toString());
            case BODY -> {
                Spelling.Step step = body.step(c);
                out.accept(step.json());
                if (step.next() instanceof RawText rest) {
                    body = rest;
                } else {
                    endBody();
                    part = Part.HEADER;
                }
            }
            // A marker within it is part of what the constraint allowed.
            case CONSTRAINED_TEXT -> sink.text(Character.toString(c));
            case ARGUMENTS -> {
                sink.arguments(Character.toString(c));
                part = nesting.staysOpenAfter(c) ? Part.ARGUMENTS : Part.HEADER;
            }
        }
    }

    private void readHeader(String read) {
        if (HEADER_STARTS.stream().noneMatch(start -> start.startsWith(read) || read.startsWith(start))) {
            header.setLength(0);
            beginText();
            accept(read);
        } else if (read.endsWith(HarmonyForm.MESSAGE)) {
            header.setLength(0);
            Matcher function = FUNCTION.matcher(read);
            if (wishes.mayCall() && function.find()) {
                sink.call(function.group(1));
                part = Part.ARGUMENTS;
            } else if (read.contains(HarmonyForm.CHANNEL + "analysis") || read.contains(" to=")) {
                // What is addressed to a tool that nobody offered is not for the user either.
                out = reasoning;
                part = Part.BODY;
            } else {
                beginText();
            }
        }
    }

    private void beginText() {
        out = text;
        part = wishes.answer() == null ? Part.BODY : Part.CONSTRAINED_TEXT;
    }

    private void endBody() {
        out.flush();
        body = BODY;
    }
}
