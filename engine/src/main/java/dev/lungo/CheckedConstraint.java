package dev.lungo;

import dev.lungo.engine.GrammarSource;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Term;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A constraint that is known to compile. */
record CheckedConstraint(Function<Grammar, Term> compiler) implements Constraint, GrammarSource {
    CheckedConstraint {
        if (compiler.apply(new Grammar()).isNothing()) {
            throw new IllegalArgumentException("No text can satisfy the constraint.");
        }
    }

    static CheckedConstraint ofSchema(@Nullable Object schema) {
        return new CheckedConstraint(grammar -> JsonSchema.compile(grammar, schema, "the schema"));
    }
}
