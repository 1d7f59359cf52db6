package dev.lungo.graph.ir;

/** A token sees the last {@code window} positions, its own included. */
public record Mask(int window) {
    public static final Mask CAUSAL = new Mask(Integer.MAX_VALUE);

    public Mask {
        if (window < 1) {
            throw new IllegalArgumentException("An attention window must be at least 1, not " + window + ".");
        }
    }

    public int firstVisible(int position) {
        return Math.max(0, position - window + 1);
    }
}
