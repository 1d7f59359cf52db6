package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes terms, one for each shape, and holds their {@link Steps} and {@link WorkBudget}. One thread at a time may use it. */
public final class Grammar {
    /** Making a term takes about as long as this many looks at one. */
    static final int TERM_WORK = 20;

    private static final int TERM_BYTES = 128;

    /** Counters make new terms without end, so those made while matching are dropped now and then. */
    private static final int MAX_KEPT_TERMS = 10_000;

    private static final int MAX_MERGED_HEADS = 32;

    private final Alphabet alphabet = new Alphabet();
    private final Map<Shape, Term> terms = new LinkedHashMap<>();
    private final Steps steps = new Steps(this, alphabet);
    private final WorkBudget budget = new WorkBudget();
    private int nextId = 2;

    long heapBytes() {
        return (long) TERM_BYTES * terms.size();
    }

    public Term literal(String text) {
        spend(4L * text.length());
        if (text.codePoints().anyMatch(CharSet::isSurrogate)) {
            return Term.NOTHING;
        }
        text.codePoints().forEach(c -> {
            alphabet.splitAt(c);
            alphabet.splitAt(c + 1);
        });
        return literal(text, 0, text.codePointCount(0, text.length()));
    }

    public Term sequence(Term... parts) {
        Term all = Term.DONE;
        for (int i = parts.length - 1; i >= 0; i--) {
            all = pair(parts[i], all);
        }
        return all;
    }

    public Term either(Term... options) {
        return either(List.of(options));
    }

    public Term either(List<Term> options) {
        return either(options, 0);
    }

    public Term optional(Term body) {
        return either(Term.DONE, body);
    }

    public Term repeat(Term body, int least, int most) {
        if (least > most || body.isNothing()) {
            return least == 0 ? Term.DONE : Term.NOTHING;
        } else if (most == 0 || body.isDone()) {
            return Term.DONE;
        }
        int needed = body.mayEnd ? 0 : least;
        return term(
                new Shape.Repeat(body, needed, most),
                needed == 0,
                (long) needed * body.shortest,
                (long) most * body.longest);
    }

    public Term anyText() {
        return repeat(chars(CharSet.ANY), 0, Term.MANY);
    }

    /** Free text up to an ASCII marker, and then more. {@link Term#NOTHING} for that forbids the marker. */
    public Term until(String marker, Term then, boolean mayEndBefore) {
        return machine(new Shape.Until(marker, 0, then, mayEndBefore), mayEndBefore);
    }

    /** An ASCII marker and {@code then}, or a text of {@code otherwise} that does not begin with the marker. */
    public Term fork(String marker, Term then, Term otherwise) {
        return machine(new Shape.Fork(marker, 0, then, otherwise), otherwise.mayEnd);
    }

    /** What may follow this beginning. */
    public Term after(Term term, String beginning) {
        Term rest = term;
        for (int c : beginning.codePoints().toArray()) {
            rest = step(rest, c);
        }
        return rest;
    }

    Term chars(CharSet set) {
        Shape shape = new Shape.Chars(set);
        if (!terms.containsKey(shape)) {
            set.edges().forEach(edge -> {
                spend(TERM_WORK);
                alphabet.splitAt(edge);
            });
        }
        return set.isEmpty() ? Term.NOTHING : term(shape, false, 1, 1);
    }

    Term reference(Shape.Reference reference) {
        return term(reference, false, 0, Term.MANY);
    }

    Term machine(Shape.Machine machine, boolean mayEnd) {
        return term(machine, mayEnd, 0, Term.MANY);
    }

    /** What may follow this code point. */
    Term step(Term term, int c) {
        return steps.step(term, c);
    }

    /** Whether some text begins with a code point from {@code first} to {@code last}. */
    boolean canStartWith(Term term, int first, int last) {
        for (int c = first; c <= Math.min(last, Character.MAX_CODE_POINT); c = alphabet.after(c)) {
            spend(1);
            if (!CharSet.isSurrogate(c) && !step(term, c).isNothing()) {
                return true;
            }
        }
        return false;
    }

    /** Whether it has a term of this shape, which then has some text. */
    boolean knows(Shape shape) {
        return terms.containsKey(shape);
    }

    /** The next code point that some term may treat differently. */
    int nextDistinct(int c) {
        return alphabet.after(c);
    }

    /** In the order in which they were made. */
    Collection<Term> terms() {
        return terms.values();
    }

    /** Renews the allowance of work. Terms that are forgotten here stay valid; they are just no longer shared. */
    void beginToken() {
        budget.beginToken();
        if (terms.size() > MAX_KEPT_TERMS) {
            terms.clear();
            steps.forget();
        }
    }

    void tokenWritten() {
        budget.tokenWritten();
    }

    void spend(long amount) {
        budget.spend(amount);
    }

    static int oneFewer(int count) {
        return count == Term.MANY ? count : count - 1;
    }

    /** The rest of a literal, which has this many code points from the index on. */
    Term literal(String text, int from, int codePoints) {
        return codePoints == 0 ? Term.DONE : term(new Shape.Literal(text, from), false, codePoints, codePoints);
    }

    Term pair(Term head, Term tail) {
        if (head.isNothing() || tail.isNothing()) {
            return Term.NOTHING;
        } else if (head.isDone() || tail.isDone()) {
            return head.isDone() ? tail : head;
        }
        return term(
                new Shape.Sequence(head, tail),
                head.mayEnd && tail.mayEnd,
                (long) head.shortest + tail.shortest,
                (long) head.longest + tail.longest);
    }

    /** Options with one head share it. Otherwise two branches that nest in each other would double at every level. */
    private Term either(List<Term> options, int depth) {
        if (options.size() < 2) {
            return options.isEmpty() ? Term.NOTHING : options.getFirst();
        }
        Set<Term> distinct = new LinkedHashSet<>();
        for (Term option : options) {
            distinct.addAll(option.shape instanceof Shape.Either(List<Term> inner) ? inner : List.of(option));
        }
        spend((long) TERM_WORK * distinct.size());
        List<Term> merged = new ArrayList<>();
        Map<Term, List<Term>> tails = new LinkedHashMap<>();
        for (Term option : distinct) {
            if (depth < MAX_MERGED_HEADS && option.shape instanceof Shape.Sequence(Term head, Term tail)) {
                tails.computeIfAbsent(head, _ -> new ArrayList<>()).add(tail);
            } else {
                merged.add(option);
            }
        }
        tails.forEach((head, rests) -> merged.add(pair(head, either(rests, depth + 1))));
        if (merged.size() < 2) {
            return either(merged, depth);
        }
        merged.sort(Comparator.comparingInt(option -> option.id));
        boolean mayEnd = false;
        int shortest = Term.MANY;
        int longest = 0;
        for (Term option : merged) {
            mayEnd |= option.mayEnd;
            shortest = Math.min(shortest, option.shortest);
            longest = Math.max(longest, option.longest);
        }
        return term(new Shape.Either(merged), mayEnd, shortest, longest);
    }

    private Term term(Shape shape, boolean mayEnd, long shortest, long longest) {
        spend(TERM_WORK);
        Term term = terms.get(shape);
        if (term == null) {
            term = new Term(nextId++, shape, mayEnd, shortest, longest);
            terms.put(shape, term);
        }
        return term;
    }
}
