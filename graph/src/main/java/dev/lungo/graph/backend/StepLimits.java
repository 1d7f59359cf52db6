package dev.lungo.graph.backend;

/**
 * The upper bounds for which a program is compiled.
 *
 * @param tokens in one step, all of which may be sampled
 * @param sequences in one step
 * @param context positions of one sequence
 * @param pages of state, shared by all sequences
 */
public record StepLimits(int tokens, int sequences, int context, int pages, Seats seats) {
    /** Positions per page of state. */
    public static final int PAGE = 32;

    public static final int MAX_TOKENS = 1 << 16;
    public static final int MAX_SEQUENCES = 1 << 10;
    public static final int MAX_CONTEXT = 1 << 24;
    public static final int MAX_PAGES = 1 << 25;

    public StepLimits {
        check("tokens in a step", tokens, MAX_TOKENS);
        check("sequences in a step", sequences, MAX_SEQUENCES);
        check("tokens of context", context, MAX_CONTEXT);
        check("pages of cache", pages, MAX_PAGES);
        check("pages of windows", Math.max(1, Math.multiplyExact(seats.count(), seats.ringPages())), MAX_PAGES);
    }

    public StepLimits(int tokens, int sequences, int context, int pages) {
        this(tokens, sequences, context, pages, Seats.NONE);
    }

    public static int pagesFor(int positions) {
        return Math.ceilDiv(positions, PAGE);
    }

    private static void check(String what, int value, int most) {
        if (value < 1 || value > most) {
            throw new IllegalArgumentException(
                    "The number of %s must be 1 to %,d, not %,d.".formatted(what, most, value));
        }
    }
}
