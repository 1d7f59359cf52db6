package dev.lungo.engine;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Term;
import java.util.function.Function;

/** The engine's side of a constraint. A grammar learns as it is walked, so each request compiles its own. */
public interface GrammarSource {
    Function<Grammar, Term> compiler();
}
