package dev.lungo;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One turn of a chat. */
public final class Message {
    private final String role;
    private final String text;

    private Message(String role, String text) {
        this.role = requireNonNull(role, "role");
        this.text = requireNonNull(text, "text");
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

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Message message && role.equals(message.role) && text.equals(message.text);
    }

    @Override
    public int hashCode() {
        return Objects.hash(role, text);
    }

    @Override
    public String toString() {
        return role + ": " + text;
    }
}
