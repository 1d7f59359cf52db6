package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps through terms a character at a time, remembering each step: an automaton that is built only where it is walked. */
final class Steps {
    private static final int MIN_INDEXED_OPTIONS = 32;

    private final Grammar grammar;
    private final Alphabet alphabet;
    private final List<Term> stepped = new ArrayList<>();

    Steps(Grammar grammar, Alphabet alphabet) {
        this.grammar = grammar;
        this.alphabet = alphabet;
    }

    Term step(Term term, int c) {
        if (term.id <= Term.DONE.id) {
            return Term.NOTHING;
        }
        @Nullable Term[] steps = c < Alphabet.ASCII ? asciiSteps(term) : groupSteps(term);
        int index = c < Alphabet.ASCII ? c : alphabet.groupOf(c);
        Term next = steps[index];
        if (next == null) {
            List<Term> rests = new ArrayList<>();
            derive(term, c, Term.DONE, rests);
            next = grammar.either(rests);
            steps[index] = next;
        }
        return next;
    }

    void forget() {
        for (Term term : stepped) {
            term.asciiSteps = null;
            term.groupSteps = null;
            term.optionIndex = null;
        }
        stepped.clear();
    }

    private @Nullable Term[] asciiSteps(Term term) {
        if (term.asciiSteps == null) {
            grammar.spend(Alphabet.ASCII);
            term.asciiSteps = new Term[Alphabet.ASCII];
            stepped.add(term);
        }
        return term.asciiSteps;
    }

    private @Nullable Term[] groupSteps(Term term) {
        if (term.groupSteps == null || term.groupSteps.length != alphabet.groups()) {
            grammar.spend(alphabet.groups());
            term.groupSteps = new Term[alphabet.groups()];
            stepped.add(term);
        }
        return term.groupSteps;
    }

    private OptionIndex optionIndex(Term term, List<Term> options) {
        if (term.optionIndex == null) {
            grammar.spend(4L * options.size());
            term.optionIndex = new OptionIndex(options);
            stepped.add(term);
        }
        return term.optionIndex;
    }

    /** Collects what may follow {@code c} within {@code term}, each with {@code after} behind it. */
    private void derive(Term term, int c, Term after, List<Term> rests) {
        grammar.spend(1);
        switch (term.shape) {
            case Shape.Chars(CharSet set) -> {
                if (set.contains(c)) {
                    rests.add(after);
                }
            }
            case Shape.Literal(String text, int from) -> {
                if (from < text.length() && text.codePointAt(from) == c) {
                    rests.add(grammar.pair(
                            grammar.literal(text, from + Character.charCount(c), term.shortest - 1), after));
                }
            }
            case Shape.Sequence _ -> deriveSequence(term, c, after, rests);
            case Shape.Either(List<Term> options)
            when options.size() >= MIN_INDEXED_OPTIONS ->
                optionIndex(term, options).forEachCandidate(c, option -> derive(option, c, after, rests));
            case Shape.Either(List<Term> options) -> options.forEach(option -> derive(option, c, after, rests));
            case Shape.Repeat(Term body, int least, int most) -> {
                if (!step(body, c).isNothing()) {
                    derive(
                            body,
                            c,
                            grammar.pair(grammar.repeat(body, Math.max(0, least - 1), Grammar.oneFewer(most)), after),
                            rests);
                }
            }
            case Shape.Reference reference -> derive(reference.target, c, after, rests);
            case Shape.Machine machine -> rests.add(grammar.pair(machine.step(grammar, c), after));
        }
    }

    /** A loop, since thousands of optional parts may follow each other. */
    private void deriveSequence(Term sequence, int c, Term after, List<Term> rests) {
        Term rest = sequence;
        while (rest.shape instanceof Shape.Sequence(Term head, Term tail)) {
            grammar.spend(1);
            if (canStep(head, c)) {
                derive(head, c, grammar.pair(tail, after), rests);
            }
            if (!head.mayEnd) {
                return;
            }
            rest = tail;
        }
        derive(rest, c, after, rests);
    }

    /** Most characters fail, and asking first saves making terms for them. */
    private boolean canStep(Term head, int c) {
        return switch (head.shape) {
            case Shape.Literal(String text, int from) -> text.codePointAt(from) == c;
            case Shape.Chars(CharSet set) -> set.contains(c);
            default -> !step(head, c).isNothing();
        };
    }
}
