package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Term;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks of a reply's form.
 *
 * @param tools the JSON schema of each tool's arguments, by its name, for the tools that may be called
 * @param answer compiles what the reply's text must match; null leaves it free
 */
public record Wishes(
        Map<String, Object> tools,
        Calls calls,
        boolean severalCalls,
        @Nullable Function<Grammar, Term> answer,
        boolean reasoning) {
    public enum Calls {
        FORBIDDEN,
        ALLOWED,
        REQUIRED
    }

    boolean mayCall() {
        return !tools.isEmpty() && calls != Calls.FORBIDDEN;
    }
}
