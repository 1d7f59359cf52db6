package dev.lungo.text.template;

import dev.lungo.text.PromptText;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A parsed Jinja template, rendered as in the sandbox that {@code transformers} sets up. Immutable and thread-safe. */
public final class Template {
    /** A string among the variables that may spell control tokens. Every other string there is literal. */
    public record Trusted(String text) {}

    private final List<Statement> body;
    private final Set<String> stringConstants;

    private Template(List<Statement> body, Set<String> stringConstants) {
        this.body = body;
        this.stringConstants = stringConstants;
    }

    /** @throws TemplateException if the source is not a template */
    public static Template parse(String source) {
        if (source.length() > Sandbox.MAX_SOURCE_CHARS) {
            throw Sandbox.exceeded("its source is longer than", Sandbox.MAX_SOURCE_CHARS, "characters");
        }
        return Sandbox.run(() -> {
            Tokens tokens = new Tokens(new Lexer(source).tokens());
            return new Template(new Parser(tokens).template(), tokens.strings());
        });
    }

    /** Whether one of the template's expressions holds exactly this string. */
    public boolean hasStringConstant(String text) {
        return stringConstants.contains(text);
    }

    /**
     * @param variables maps, lists, strings, numbers, booleans, nulls and {@link Trusted} strings
     * @param clock what {@code strftime_now} reads
     * @throws TemplateException if the template raises an error, fails or passes a limit
     */
    public PromptText render(Map<String, @Nullable Object> variables, Clock clock) {
        return Sandbox.run(() -> {
            Scope scope = Globals.scope(clock);
            for (Map.Entry<String, @Nullable Object> variable : variables.entrySet()) {
                scope.put(variable.getKey(), Inputs.value(variable.getValue()));
            }
            Sandbox.inputIsRead();
            TextBuilder out = new TextBuilder();
            Statement.runAll(body, scope, out);
            return out.toPrompt();
        });
    }
}
