package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Term;
import java.util.LinkedHashMap;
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

    /** What errors call a tool's schema. */
    static String parametersOf(String tool) {
        return "the parameters of the tool " + tool;
    }

    /** The arguments of each tool, as JSON. */
    static Map<String, Term> arguments(Grammar grammar, Map<String, Object> schemas) {
        Map<String, Term> arguments = new LinkedHashMap<>();
        schemas.forEach(
                (name, schema) -> arguments.put(name, JsonSchema.compileObject(grammar, schema, parametersOf(name))));
        return arguments;
    }

    /** What the reply's text may be. */
    Term text(Grammar grammar) {
        Term text = answer == null ? grammar.anyText() : answer.apply(grammar);
        if (text.isNothing()) {
            throw new IllegalArgumentException("No text can satisfy the constraint.");
        }
        return text;
    }

    boolean constrain() {
        return answer != null || !tools.isEmpty();
    }

    boolean mayCall() {
        return !tools.isEmpty() && calls != Calls.FORBIDDEN;
    }
}
