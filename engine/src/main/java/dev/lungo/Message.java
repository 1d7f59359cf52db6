package dev.lungo;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One turn of a chat. */
public final class Message {
    private final String role;
    private final String text;
    private final List<ToolCall> toolCalls;
    private final Optional<String> toolCallId;
    private final String reasoning;

    private Message(String role, String text) {
        this(role, text, List.of(), Optional.empty(), "");
    }

    private Message(String role, String text, List<ToolCall> toolCalls, Optional<String> toolCallId, String reasoning) {
        this.role = requireNonNull(role, "role");
        this.text = requireNonNull(text, "text");
        this.toolCalls = List.copyOf(toolCalls);
        this.toolCallId = toolCallId;
        this.reasoning = requireNonNull(reasoning, "reasoning");
    }

    public static Message system(String text) {
        return new Message("system", text);
    }

    public static Message user(String text) {
        return new Message("user", text);
    }

    public static Message assistant(String text) {
        return new Message("assistant", text);
    }

    /** An earlier reply with its calls. {@link Reply#message()} gives the same. */
    public static Message assistant(String text, List<ToolCall> toolCalls) {
        return new Message("assistant", text, toolCalls, Optional.empty(), "");
    }

    /** What running a tool gave. */
    public static Message toolResult(String toolCallId, String text) {
        return new Message("tool", text, List.of(), Optional.of(toolCallId), "");
    }

    /** A turn in any role that the model's template knows. */
    public static Message of(String role, String text) {
        return new Message(role, text);
    }

    public String role() {
        return role;
    }

    public String text() {
        return text;
    }

    public List<ToolCall> toolCalls() {
        return toolCalls;
    }

    public Optional<String> toolCallId() {
        return toolCallId;
    }

    public String reasoning() {
        return reasoning;
    }

    /** The same turn with the reasoning that led to it. The template decides whether the model sees that again. */
    public Message withReasoning(String reasoning) {
        return new Message(role, text, toolCalls, toolCallId, reasoning);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Message message
                && role.equals(message.role)
                && text.equals(message.text)
                && toolCalls.equals(message.toolCalls)
                && toolCallId.equals(message.toolCallId)
                && reasoning.equals(message.reasoning);
    }

    @Override
    public int hashCode() {
        return Objects.hash(role, text, toolCalls, toolCallId, reasoning);
    }

    @Override
    public String toString() {
        return role + ": " + text + (toolCalls.isEmpty() ? "" : toolCalls);
    }
}
