package dev.lungo.graph.ir;

/** A token sees the last {@code window} positions, its own included, and if it looks ahead all later ones too. */
public record Mask(int window, boolean looksAhead) {
    public static final Mask CAUSAL = new Mask(Integer.MAX_VALUE);

    /** Needs each sequence whole in one step. */
    public static final Mask BIDIRECTIONAL = new Mask(Integer.MAX_VALUE, true);

    public Mask {
        if (window < 1) {
            throw new IllegalArgumentException("An attention window must be at least 1, not " + window + ".");
        }
    }

    public Mask(int window) {
        this(window, false);
    }

    public boolean isWindow() {
        return window < Integer.MAX_VALUE;
    }

    public int firstVisible(int position) {
        return Math.max(0, position - window + 1);
    }

    /** How many positions the tokens {@code [first, end)} of a sequence see in all. */
    public long pairs(int first, int end) {
        return looksAhead ? (long) end * end : pairsOfFirst(end) - pairsOfFirst(first);
    }

    private long pairsOfFirst(long tokens) {
        long growing = Math.min(tokens, window);
        return growing * (growing + 1) / 2 + (tokens - growing) * window;
    }
}
