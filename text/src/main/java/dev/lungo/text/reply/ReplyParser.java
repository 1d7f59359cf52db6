package dev.lungo.text.reply;

/** Divides a reply's text into reasoning, answer and tool calls as it arrives. No marker reaches the sink. */
public interface ReplyParser {
    /** Gets the parts in order, a character at a time or more. */
    interface Sink {
        void reasoning(CharSequence text);

        void text(CharSequence text);

        void call(String name);

        /** More of the latest call's JSON. */
        void arguments(CharSequence text);
    }

    void accept(String text);

    /** Gives up what was held back. */
    void finish();

    /** Whether the latest call's arguments were cut off. */
    boolean isWithinCall();

    /** Whether no call has been begun since the latest one's arguments ended. */
    boolean isOutsideCalls();
}
