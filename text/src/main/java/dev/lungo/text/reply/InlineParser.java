package dev.lungo.text.reply;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads an {@link InlineForm}. */
final class InlineParser implements ReplyParser {
    private enum Part {
        START,
        THOUGHT,
        GAP,
        ANSWER_START,
        TEXT,
        CALLS
    }

    private final InlineForm form;
    private final StrayMarkers reasoning;
    private final StrayMarkers text;
    private final List<String> openers;
    private final @Nullable CallParser calls;
    /** What might be a marker's beginning, and the white space before it. */
    private final StringBuilder held = new StringBuilder();

    private Part part;
    private int matched;
    private boolean hasThought;

    InlineParser(InlineForm form, @Nullable CallParser calls, Sink sink) {
        this.form = form;
        reasoning = new StrayMarkers(form.strays, sink::reasoning);
        text = new StrayMarkers(form.wishes.answer() == null ? form.strays : List.of(), sink::text);
        openers = form.openers();
        this.calls = calls;
        part = form.thinking == null ? Part.ANSWER_START : form.startsInThought ? Part.THOUGHT : Part.START;
    }

    @Override
    public void accept(String more) {
        more.codePoints().forEach(this::accept);
    }

    @Override
    public void finish() {
        String rest = takeHeld();
        if (part == Part.THOUGHT) {
            think(rest.stripTrailing());
        } else {
            text.accept(rest);
        }
        flush();
    }

    @Override
    public boolean isWithinCall() {
        return calls != null && calls.isWithinArguments();
    }

    @Override
    public boolean isOutsideCalls() {
        return calls == null || calls.isBetweenCalls();
    }

    private void accept(int c) {
        switch (part) {
            case START -> {
                String open = requireNonNull(form.thinking).open();
                if (!open.startsWith(held.appendCodePoint(c).toString())) {
                    enter(Part.ANSWER_START, takeHeld());
                } else if (held.length() == open.length()) {
                    held.setLength(0);
                    enter(Part.THOUGHT, "");
                }
            }
            case THOUGHT -> {
                if (completes(requireNonNull(form.thinking).close(), c, this::think)) {
                    enter(Part.GAP, "");
                }
            }
            case GAP -> {
                if (c != '\n' || ++matched > Thinking.GAP) {
                    enter(Part.ANSWER_START, Character.toString(c));
                }
            }
            case ANSWER_START -> {
                String begun = held.appendCodePoint(c).toString();
                if (openers.contains(begun)) {
                    enter(Part.CALLS, takeHeld());
                } else if (openers.stream().noneMatch(opener -> opener.startsWith(begun))) {
                    enter(Part.TEXT, takeHeld());
                }
            }
            case TEXT -> {
                if (!form.callsFollowText()) {
                    text.accept(Character.toString(c));
                } else if (completes(form.syntax.opener(), c, text::accept)) {
                    enter(Part.CALLS, form.syntax.opener());
                }
            }
            case CALLS -> requireNonNull(calls).accept(c);
        }
    }

    private void enter(Part next, String unread) {
        flush();
        part = next;
        matched = 0;
        accept(unread);
    }

    /** Passes on whatever cannot be part of the marker, or of the white space before it. */
    private boolean completes(String marker, int c, Consumer<String> out) {
        if (matched > 0 && c != marker.charAt(matched)) {
            matched = 0;
            out.accept(takeHeld());
        }
        held.appendCodePoint(c);
        if (c == marker.charAt(matched)) {
            if (++matched == marker.length()) {
                held.setLength(0);
                return true;
            }
        } else if (!Character.isWhitespace(c)) {
            out.accept(takeHeld());
        }
        return false;
    }

    private void think(String more) {
        String shown = hasThought ? more : more.stripLeading();
        hasThought |= !shown.isEmpty();
        reasoning.accept(shown);
    }

    private void flush() {
        reasoning.flush();
        text.flush();
    }

    private String takeHeld() {
        String taken = held.toString();
        held.setLength(0);
        return taken;
    }
}
