package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Neighbouring optional properties, of which any may be written, in their order. A name is found by binary search: as
 * alternatives, all the names that are left would be stepped through after each value.
 */
public final class OptionalMembers {
    /**
     * @param later how many of the properties come after it
     * @param rest its value, and any of those
     */
    private record Member(int[] name, int later, Term rest) {}

    /** One of the last {@code left} properties. Those from {@code from} to {@code to} begin with what was written. */
    record Name(OptionalMembers all, int left, int from, int to, int written) implements Shape.Machine {
        @Override
        public Term step(Grammar grammar, int c) {
            int first = search(letter -> letter >= c);
            int end = search(letter -> letter > c);
            for (Member member : all.byName.subList(first, end)) {
                grammar.spend(1);
                if (member.later < left) {
                    return member.name.length == written + 1
                            ? member.rest
                            : grammar.machine(new Name(all, left, first, end, written + 1), false);
                }
            }
            return Term.NOTHING;
        }

        /** The first member whose next letter passes. */
        private int search(IntPredicate test) {
            int low = from;
            int high = to;
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (test.test(all.byName.get(middle).name[written])) {
                    high = middle;
                } else {
                    low = middle + 1;
                }
            }
            return low;
        }
    }

    private final List<Member> byName = new ArrayList<>();

    private OptionalMembers() {}

    /**
     * One or more of the properties, with separators between them.
     *
     * @param names as they are written, with the mark that ends them, so that none begins another
     * @param values what follows each name
     */
    public static Term some(Grammar grammar, List<String> names, List<Term> values, Term separator) {
        List<Integer> possible = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            // Making the literal also tells the grammar of its characters.
            if (!values.get(i).isNothing() && !grammar.literal(names.get(i)).isNothing()) {
                possible.add(i);
            }
        }
        OptionalMembers all = new OptionalMembers();
        Term some = Term.NOTHING;
        for (int i : possible.reversed()) {
            Term rest = grammar.sequence(values.get(i), grammar.optional(grammar.sequence(separator, some)));
            all.byName.add(new Member(names.get(i).codePoints().toArray(), all.byName.size(), rest));
            some = grammar.machine(new Name(all, all.byName.size(), 0, possible.size(), 0), false);
        }
        all.byName.sort(Comparator.comparing(Member::name, Arrays::compare));
        return some;
    }
}
