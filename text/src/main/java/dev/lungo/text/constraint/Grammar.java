package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes terms and steps through them a character at a time, remembering each step: an automaton that is built only
 * where it is walked. One thread at a time may use it.
 */
public final class Grammar {
    /** Making a term takes about as long as this many looks at one. */
    static final int TERM_WORK = 20;

    /** For compiling, and then for each token. About a fifth of a second. */
    private static final long MAX_WORK = 20_000_000;
    // Replies share the engine's thread, so after a first second each token may take only about 10 ms.
    private static final long FIRST_ALLOWANCE = 5 * MAX_WORK;
    private static final long TOKEN_ALLOWANCE = MAX_WORK / 20;

    private static final int TERM_BYTES = 128;
    private static final int MIN_INDEXED_OPTIONS = 32;

    /** Counters make new terms without end, so those made while matching are dropped now and then. */
    private static final int MAX_KEPT_TERMS = 10_000;

    private static final int MAX_MERGED_HEADS = 32;

    private final Alphabet alphabet = new Alphabet();
    private final Map<Shape, Term> terms = new LinkedHashMap<>();
    private final List<Term> stepped = new ArrayList<>();
    private int nextId = 2;
    private long work;
    private long allowance = FIRST_ALLOWANCE;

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

    Term sized(Term pattern, int least, int most) {
        if (least > most || !(knows(new Shape.Sized(pattern, least, most)) || hasLengthWithin(pattern, least, most))) {
            return Term.NOTHING;
        } else if (pattern.shortest >= least && pattern.longest <= most) {
            return pattern;
        }
        return machine(new Shape.Sized(pattern, least, most), pattern.mayEnd && least == 0);
    }

    Term reference(Shape.Reference reference) {
        return term(reference, false, 0, Term.MANY);
    }

    Term machine(Shape.Machine machine, boolean mayEnd) {
        return term(machine, mayEnd, 0, Term.MANY);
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
            next = either(rests);
            steps[index] = next;
        }
        return next;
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
        work = 0;
        if (terms.size() > MAX_KEPT_TERMS) {
            terms.clear();
            for (Term term : stepped) {
                term.asciiSteps = null;
                term.groupSteps = null;
                term.optionIndex = null;
            }
            stepped.clear();
        }
    }

    void tokenWritten() {
        allowance = Math.min(FIRST_ALLOWANCE, Math.max(0, allowance) + TOKEN_ALLOWANCE);
    }

    void spend(long amount) {
        work += amount;
        allowance -= amount;
        if (work > MAX_WORK || allowance < 0) {
            throw new IllegalArgumentException(
                    "The constraint is too large or too ambiguous to follow. Use fewer alternatives or counted repeats.");
        }
    }

    static int oneFewer(int count) {
        return count == Term.MANY ? count : count - 1;
    }

    private @Nullable Term[] asciiSteps(Term term) {
        if (term.asciiSteps == null) {
            spend(Alphabet.ASCII);
            term.asciiSteps = new Term[Alphabet.ASCII];
            stepped.add(term);
        }
        return term.asciiSteps;
    }

    private @Nullable Term[] groupSteps(Term term) {
        if (term.groupSteps == null || term.groupSteps.length != alphabet.groups()) {
            spend(alphabet.groups());
            term.groupSteps = new Term[alphabet.groups()];
            stepped.add(term);
        }
        return term.groupSteps;
    }

    private OptionIndex optionIndex(Term term, List<Term> options) {
        if (term.optionIndex == null) {
            spend(4L * options.size());
            term.optionIndex = new OptionIndex(options);
            stepped.add(term);
        }
        return term.optionIndex;
    }

    /** Collects what may follow {@code c} within {@code term}, each with {@code after} behind it. */
    private void derive(Term term, int c, Term after, List<Term> rests) {
        spend(1);
        switch (term.shape) {
            case Shape.Chars(CharSet set) -> {
                if (set.contains(c)) {
                    rests.add(after);
                }
            }
            case Shape.Literal(String text, int from) -> {
                if (from < text.length() && text.codePointAt(from) == c) {
                    rests.add(pair(literal(text, from + Character.charCount(c), term.shortest - 1), after));
                }
            }
            case Shape.Sequence _ -> deriveSequence(term, c, after, rests);
            case Shape.Either(List<Term> options)
            when options.size() >= MIN_INDEXED_OPTIONS ->
                optionIndex(term, options).forEachCandidate(c, option -> derive(option, c, after, rests));
            case Shape.Either(List<Term> options) -> options.forEach(option -> derive(option, c, after, rests));
            case Shape.Repeat(Term body, int least, int most) -> {
                if (!step(body, c).isNothing()) {
                    derive(body, c, pair(repeat(body, Math.max(0, least - 1), oneFewer(most)), after), rests);
                }
            }
            case Shape.Reference reference -> derive(reference.target, c, after, rests);
            case Shape.Machine machine -> rests.add(pair(machine.step(this, c), after));
        }
    }

    /** A loop, since thousands of optional parts may follow each other. */
    private void deriveSequence(Term sequence, int c, Term after, List<Term> rests) {
        Term rest = sequence;
        while (rest.shape instanceof Shape.Sequence(Term head, Term tail)) {
            spend(1);
            if (canStep(head, c)) {
                derive(head, c, pair(tail, after), rests);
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

    private Term literal(String text, int from, int codePoints) {
        return codePoints == 0 ? Term.DONE : term(new Shape.Literal(text, from), false, codePoints, codePoints);
    }

    private Term pair(Term head, Term tail) {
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

    /** A pattern's lengths may have gaps, as those of {@code (ab)*} do, so its extremes do not always tell. */
    private boolean hasLengthWithin(Term pattern, int least, int most) {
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
                for (int c = 0; c < CharSet.END; c = alphabet.after(c)) {
                    spend(1);
                    if (step(rest, c).equals(rest)) {
                        // A loop of one character can fill any length.
                        return true;
                    }
                    further.add(step(rest, c));
                }
            }
            reached = further;
        }
        return false;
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
