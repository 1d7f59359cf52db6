package dev.lungo.engine.draft;

/** How often a match of some length has lately gone on for one more token. */
final class Acceptance {
    /** What is assumed at first, for matches of 2, 3, up to 5, 9, 17 and 33 tokens, and longer ones. */
    private static final double[] ASSUMED = {0.2, 0.35, 0.5, 0.65, 0.8, 0.85, 0.9};
    /** As many observations as the assumption is worth. */
    private static final double ASSUMED_WEIGHT = 3;
    /** About the last 50 observations count, since a reply may turn from copying to writing and back. */
    private static final double DECAY = 0.98;

    private final double[] right = new double[ASSUMED.length];
    private final double[] tried = new double[ASSUMED.length];

    void record(int matched, boolean wasRight) {
        int group = group(matched);
        right[group] = right[group] * DECAY + (wasRight ? 1 : 0);
        tried[group] = tried[group] * DECAY + 1;
    }

    double chance(int matched) {
        int group = group(matched);
        return (right[group] + ASSUMED_WEIGHT * ASSUMED[group]) / (tried[group] + ASSUMED_WEIGHT);
    }

    private static int group(int matched) {
        return Math.min(ASSUMED.length - 1, Integer.SIZE - Integer.numberOfLeadingZeros(matched - 2));
    }
}
