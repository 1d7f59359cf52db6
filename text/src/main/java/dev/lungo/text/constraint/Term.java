package dev.lungo.text.constraint;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set of texts, which is also a state of matching: what may still be written. Only {@link #NOTHING} has no text at
 * all, so whoever avoids it can always finish.
 */
public final class Term {
    /** No limit on a count or a length. */
    public static final int MANY = Integer.MAX_VALUE;

    public static final Term NOTHING = new Term(0, new Shape.Either(List.of()), false, MANY, 0);
    /** Holds just the empty text. */
    public static final Term DONE = new Term(1, new Shape.Literal("", 0), true, 0, 0);

    /** Higher than that of each of its parts, except behind a reference. */
    final int id;

    final Shape shape;
    final boolean mayEnd;
    // In code points. Exact for the shapes that patterns are made of, and unused for others.
    final int shortest;
    final int longest;

    // The steps taken from here so far: by ASCII character, and by group of the alphabet.
    @Nullable
    Term @Nullable [] asciiSteps;

    @Nullable
    Term @Nullable [] groupSteps;

    @Nullable
    OptionIndex optionIndex;

    Term(int id, Shape shape, boolean mayEnd, long shortest, long longest) {
        this.id = id;
        this.shape = shape;
        this.mayEnd = mayEnd;
        this.shortest = (int) Math.min(shortest, MANY);
        this.longest = (int) Math.min(longest, MANY);
    }

    public boolean isNothing() {
        return equals(NOTHING);
    }

    /** Whether it holds the empty text. */
    public boolean mayEnd() {
        return mayEnd;
    }

    boolean isDone() {
        return equals(DONE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Term term && id == term.id;
    }

    @Override
    public int hashCode() {
        return ((id * 0x9e3779b9) >>> 1) ^ id;
    }
}
