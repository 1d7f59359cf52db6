package dev.lungo.text.reply;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;

/** Divides a reply's text into reasoning, answer and tool calls as it arrives. No marker reaches the sink. */
public final class ReplyParser {
    /** Gets the parts in order, a character at a time or more. */
    public interface Sink {
        void reasoning(CharSequence text);

        void text(CharSequence text);

        void call(String name);

        /** More of the latest call's JSON. */
        void arguments(CharSequence text);
    }

    private enum Part {
        START,
        THOUGHT,
        GAP,
        ANSWER_START,
        TEXT,
        CALLS
    }

    private final ReplyForm form;
    private final Sink sink;
    private final List<String> openers;
    private final CallParser calls;
    /** What might be a marker's beginning, and the white space before it. */
    private final StringBuilder held = new StringBuilder();

    private Part part;
    private int matched;
    private boolean hasThought;

    public ReplyParser(ReplyForm form, Sink sink) {
        this.form = form;
        this.sink = sink;
        openers = form.openers();
        calls = new CallParser(form.syntax, sink);
        part = form.thinking == null ? Part.ANSWER_START : form.startsInThought ? Part.THOUGHT : Part.START;
    }

    public void accept(String text) {
        for (int i = 0; i < text.length(); i++) {
            accept(text.charAt(i));
        }
    }

    /** Gives up what was held back. */
    public void finish() {
        String rest = takeHeld();
        if (part == Part.THOUGHT) {
            think(rest.stripTrailing());
        } else {
            sink.text(rest);
        }
    }

    /** Whether the latest call's arguments were cut off. */
    public boolean isWithinCall() {
        return calls.isWithinArguments();
    }

    /** Whether no call has been begun since the latest one's arguments ended. */
    public boolean isOutsideCalls() {
        return calls.isBetweenCalls();
    }

    private void accept(char c) {
        switch (part) {
            case START -> {
                String open = requireNonNull(form.thinking).open();
                if (!open.startsWith(held.append(c).toString())) {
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
                    enter(Part.ANSWER_START, String.valueOf(c));
                }
            }
            case ANSWER_START -> {
                String begun = held.append(c).toString();
                if (openers.contains(begun)) {
                    enter(Part.CALLS, takeHeld());
                } else if (openers.stream().noneMatch(opener -> opener.startsWith(begun))) {
                    enter(Part.TEXT, takeHeld());
                }
            }
            case TEXT -> {
                if (!form.callsFollowText()) {
                    sink.text(String.valueOf(c));
                } else if (completes(form.syntax.opener, c, sink::text)) {
                    enter(Part.CALLS, form.syntax.opener);
                }
            }
            case CALLS -> calls.accept(c);
        }
    }

    private void enter(Part next, String unread) {
        part = next;
        matched = 0;
        accept(unread);
    }

    /** Passes on whatever cannot be part of the marker, or of the white space before it. */
    private boolean completes(String marker, char c, Consumer<String> out) {
        if (matched > 0 && c != marker.charAt(matched)) {
            matched = 0;
            out.accept(takeHeld());
        }
        held.append(c);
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

    private void think(String text) {
        String shown = hasThought ? text : text.stripLeading();
        hasThought |= !shown.isEmpty();
        sink.reasoning(shown);
    }

    private String takeHeld() {
        String text = held.toString();
        held.setLength(0);
        return text;
    }
}
