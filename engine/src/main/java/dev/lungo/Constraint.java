package dev.lungo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.text.Json;
import dev.lungo.text.constraint.Regex;
import java.util.List;
import java.util.Map;

/**
 * What a reply's text must match. The model can choose only tokens that keep it on course, so every reply that it ends
 * itself matches. It does not see the constraint: say in the prompt what you want.
 *
 * <p>Each factory throws {@link IllegalArgumentException} for what is broken or not supported, and names it.
 */
public sealed interface Constraint permits CheckedConstraint {
    /** JSON that is valid under this JSON schema. */
    static Constraint jsonSchema(String schema) {
        return CheckedConstraint.ofSchema(Json.parse(schema.getBytes(UTF_8), "The schema"));
    }

    /** Any JSON object. */
    static Constraint jsonObject() {
        return CheckedConstraint.ofSchema(Map.of("type", "object"));
    }

    /** A text that the pattern, in ECMAScript's syntax, matches from end to end. */
    static Constraint regex(String pattern) {
        return new CheckedConstraint(grammar -> Regex.whole(grammar, pattern));
    }

    /** Exactly one of these texts. */
    static Constraint choice(List<String> texts) {
        List<String> copy = List.copyOf(texts);
        return new CheckedConstraint(
                grammar -> grammar.either(copy.stream().map(grammar::literal).toList()));
    }
}
