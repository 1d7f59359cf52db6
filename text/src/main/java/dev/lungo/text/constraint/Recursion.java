package dev.lungo.text.constraint;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/** Refuses the recursive schemas that a reply could never finish, or never begin. */
final class Recursion {
    private Recursion() {}

    static void check(Grammar grammar, Set<Shape.Reference> references, SchemaNode.Document document) {
        if (references.isEmpty()) {
            return;
        }
        BitSet begins = settle(grammar, Recursion::begins);
        BitSet finishes = settle(grammar, Recursion::finishes);
        for (Shape.Reference reference : references) {
            SchemaNode node = new SchemaNode(document, reference.path, Map.of());
            if (!begins.get(reference.target.id)) {
                throw node.fault("refers to itself without an object or array in between");
            } else if (!finishes.get(reference.target.id)) {
                throw node.fault("has no finite value: each must contain another, or none is allowed");
            }
        }
    }

    /** The fewest terms for which the rule holds. Parts come before their terms, so only references need more passes. */
    private static BitSet settle(Grammar grammar, BiPredicate<Shape, BitSet> rule) {
        BitSet holds = new BitSet();
        holds.set(Term.DONE.id);
        holds.set(Term.NOTHING.id, rule.test(Term.NOTHING.shape, holds));
        for (int before = 0; before != holds.cardinality(); ) {
            before = holds.cardinality();
            for (Term term : grammar.terms()) {
                grammar.spend(1);
                if (!holds.get(term.id) && rule.test(term.shape, holds)) {
                    holds.set(term.id);
                }
            }
        }
        return holds;
    }

    private static boolean begins(Shape shape, BitSet holds) {
        return switch (shape) {
            case Shape.Sequence(Term head, Term tail) -> holds.get(head.id) && (!head.mayEnd || holds.get(tail.id));
            case Shape.Either(List<Term> options) -> options.stream().allMatch(option -> holds.get(option.id));
            case Shape.Repeat repeat -> holds.get(repeat.body().id);
            case Shape.Reference reference -> holds.get(reference.target.id);
            default -> true;
        };
    }

    private static boolean finishes(Shape shape, BitSet holds) {
        return switch (shape) {
            case Shape.Sequence(Term head, Term tail) -> holds.get(head.id) && holds.get(tail.id);
            case Shape.Either(List<Term> options) -> options.stream().anyMatch(option -> holds.get(option.id));
            case Shape.Repeat repeat -> repeat.least() == 0 || holds.get(repeat.body().id);
            case Shape.Reference reference -> holds.get(reference.target.id);
            default -> true;
        };
    }
}
