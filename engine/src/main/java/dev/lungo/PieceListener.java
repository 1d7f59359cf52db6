package dev.lungo;

/** Follows a reply as it is written; see {@link ReplyStream#read}. Later versions may add default methods. */
public interface PieceListener {
    /** The pieces join to {@link Reply#reasoning()}. */
    default void reasoning(String piece) {}

    /** The pieces join to {@link Reply#text()}. */
    default void text(String piece) {}

    /**
     * A call's pieces come together, and all have its id and name. Their arguments, which may be empty, join to the
     * call's. If the reply is cut off within a call, {@link Reply#toolCalls()} lacks that one.
     *
     * @param index the call's place in the reply, from 0
     */
    default void toolCall(int index, ToolCall piece) {}
}
