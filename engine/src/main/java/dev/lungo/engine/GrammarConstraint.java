package dev.lungo.engine;

import dev.lungo.Constraint;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Term;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A constraint that is known to compile. A grammar learns as it is walked, so each request compiles its own. */
public record GrammarConstraint(Function<Grammar, Term> compiler) implements Constraint {
    public GrammarConstraint {
        if (compiler.apply(new Grammar()).isNothing()) {
            throw new IllegalArgumentException("No text can satisfy the constraint.");
        }
    }

    public static GrammarConstraint ofSchema(@Nullable Object schema) {
        return new GrammarConstraint(grammar -> JsonSchema.compile(grammar, schema, "the schema"));
    }
}
