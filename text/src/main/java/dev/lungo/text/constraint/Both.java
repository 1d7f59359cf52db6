package dev.lungo.text.constraint;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** The texts that two terms have in common. */
record Both(Term first, Term second) implements Shape.Machine {
    static Term of(Grammar grammar, Term first, Term second) {
        Both both = new Both(first, second);
        return !both.lacksASide() && both.canEnd(grammar) ? grammar.machine(both, both.mayEnd()) : Term.NOTHING;
    }

    @Override
    public Term step(Grammar grammar, int c) {
        return of(grammar, grammar.step(first, c), grammar.step(second, c));
    }

    private boolean mayEnd() {
        return first.mayEnd && second.mayEnd;
    }

    private boolean lacksASide() {
        return first.isNothing() || second.isNothing();
    }

    /** Searches for a common text, the pairs that are nearest to their ends first. */
    private boolean canEnd(Grammar grammar) {
        Queue<Both> open = new PriorityQueue<>(
                Comparator.comparingLong(both -> (long) both.first.shortest + both.second.shortest));
        Set<Both> seen = new HashSet<>(List.of(this));
        for (Both both = this; both != null; both = open.poll()) {
            if (both.mayEnd() || grammar.knows(both)) {
                return true;
            }
            for (int c = 0; c < CharSet.END; c = grammar.nextDistinct(c)) {
                grammar.spend(2);
                Both next = new Both(grammar.step(both.first, c), grammar.step(both.second, c));
                if (!next.lacksASide() && seen.add(next)) {
                    open.add(next);
                }
            }
        }
        return false;
    }
}
