package dev.lungo.graph.ir;

import dev.lungo.graph.backend.StepLimits;

/**
 * The pages of each sequence that one rank holds: every {@code count}th, from the {@code index}th on. The rank sees them
 * as one shorter sequence.
 */
public record Stripe(int index, int count) {
    public static final Stripe WHOLE = new Stripe(0, 1);

    public boolean isWhole() {
        return count == 1;
    }

    /** How many of the positions below this one it holds. */
    public int heldBefore(int position) {
        if (count == 1) {
            return position;
        }
        int cycle = count * StepLimits.PAGE;
        return position / cycle * StepLimits.PAGE
                + Math.clamp(position % cycle - (long) index * StepLimits.PAGE, 0, StepLimits.PAGE);
    }
}
