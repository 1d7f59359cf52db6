package dev.lungo.text.constraint;

import java.util.List;

/** What a term is made of. Equal shapes share one term. */
sealed interface Shape {
    record Chars(CharSet set) implements Shape {}

    /** The text from an index on. */
    record Literal(String text, int from) implements Shape {}

    record Sequence(Term head, Term tail) implements Shape {}

    record Either(List<Term> options) implements Shape {}

    record Repeat(Term body, int least, int most) implements Shape {}

    /** Stands for a JSON value that contains itself, and so is filled in after its uses. */
    final class Reference implements Shape {
        final String path;
        Term target = Term.NOTHING;

        Reference(String path) {
            this.path = path;
        }
    }

    /** A shape that holds its own progress, and so takes a step by making the next of its kind. */
    sealed interface Machine extends Shape
            permits Sized, Until, Fork, Quoted, Quoted.Escape, Numeral, Both, Spelled, OptionalMembers.Name {
        Term step(Grammar grammar, int c);
    }

    /** Free text, until a marker has been written. The marker's first character does not recur in it. */
    record Until(String marker, int matched, Term then, boolean mayEnd) implements Machine {
        @Override
        public Term step(Grammar grammar, int c) {
            int now = c == marker.charAt(matched) ? matched + 1 : c == marker.charAt(0) ? 1 : 0;
            return now == marker.length() ? then : grammar.machine(new Until(marker, now, then, mayEnd), mayEnd);
        }
    }

    /** A marker and then one thing, or else any text of another that does not begin with the marker. */
    record Fork(String marker, int matched, Term then, Term otherwise) implements Machine {
        @Override
        public Term step(Grammar grammar, int c) {
            Term other = grammar.step(otherwise, c);
            if (c != marker.charAt(matched)) {
                return other;
            }
            return matched + 1 == marker.length()
                    ? then
                    : grammar.machine(new Fork(marker, matched + 1, then, other), other.mayEnd);
        }
    }
}
