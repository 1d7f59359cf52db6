package dev.lungo;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A model's request to run a tool. */
public final class ToolCall {
    private final String id;
    private final String name;
    private final String arguments;

    private ToolCall(String id, String name, String arguments) {
        this.id = requireNonNull(id, "id");
        this.name = requireNonNull(name, "name");
        this.arguments = requireNonNull(arguments, "arguments");
    }

    public static ToolCall of(String id, String name, String arguments) {
        return new ToolCall(id, name, arguments);
    }

    /** Ties the call to its {@linkplain Message#toolResult result}. */
    public String id() {
        return id;
    }

    public String name() {
        return name;
    }

    /** A JSON object. */
    public String arguments() {
        return arguments;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ToolCall call
                && id.equals(call.id)
                && name.equals(call.name)
                && arguments.equals(call.arguments);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, name, arguments);
    }

    @Override
    public String toString() {
        return name + arguments;
    }
}
