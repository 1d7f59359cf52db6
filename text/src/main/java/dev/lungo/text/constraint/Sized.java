package dev.lungo.text.constraint;

import java.util.HashSet;
import java.util.Set;

/** The texts of a pattern that have from {@code least} to {@code most} code points. */
record Sized(Term pattern, int least, int most) implements Shape.Machine {
    static Term of(Grammar grammar, Term pattern, int least, int most) {
        Sized sized = new Sized(pattern, least, most);
        if (least > most || !(grammar.knows(sized) || sized.hasText(grammar))) {
            return Term.NOTHING;
        } else if (pattern.shortest >= least && pattern.longest <= most) {
            return pattern;
        }
        return grammar.machine(sized, pattern.mayEnd && least == 0);
    }

    @Override
    public Term step(Grammar grammar, int c) {
        return of(grammar, grammar.step(pattern, c), Math.max(0, least - 1), Grammar.oneFewer(most));
    }

    /** A pattern's lengths may have gaps, as those of {@code (ab)*} do, so its extremes do not always tell. */
    private boolean hasText(Grammar grammar) {
        Set<Term> reached = Set.of(pattern);
        for (long length = 0; !reached.isEmpty(); length++) {
            Set<Term> further = new HashSet<>();
            for (Term rest : reached) {
                long longest = Math.min(length + rest.longest, Term.MANY);
                if (rest.isNothing() || length + rest.shortest > most || longest < least) {
                    continue;
                } else if (length + rest.shortest >= least || longest <= most) {
                    return true;
                }
                for (int c = 0; c < CharSet.END; c = grammar.nextDistinct(c)) {
                    grammar.spend(1);
                    if (grammar.step(rest, c).equals(rest)) {
                        // A loop of one character can fill any length.
                        return true;
                    }
                    further.add(grammar.step(rest, c));
                }
            }
            reached = further;
        }
        return false;
    }
}
