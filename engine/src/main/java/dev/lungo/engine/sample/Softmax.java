package dev.lungo.engine.sample;

import dev.lungo.LungoException;

/** Arithmetic on logits that gives the same bits however warm the JVM is, which {@code Math.exp} does not promise. */
public final class Softmax {
    private static final double LN2 = 0.6931471805599453;

    /** Below this a token's weight is lost in the sum's rounding, even if the whole vocabulary has it. */
    private static final double NEGLIGIBLE = -50;

    private Softmax() {}

    /**
     * The first of the highest among the first {@code count} logits.
     *
     * @throws LungoException if one is not finite, which no choice of token should hide
     */
    public static int best(float[] logits, int count) {
        int best = 0;
        float highest = Float.NEGATIVE_INFINITY;
        for (int i = 0; i < count; i++) {
            // True for a NaN too.
            if (!(logits[i] <= highest)) {
                highest = logits[i];
                best = i;
                if (Float.isNaN(highest)) {
                    break;
                }
            }
        }
        if (!Float.isFinite(highest)) {
            throw new LungoException(
                    "The model's logits are not finite numbers. Its weights may be damaged, or its keys too large for an f16 cache: try kv-type f32.");
        }
        return best;
    }

    /** The natural logarithm of one token's probability. */
    public static double logProbability(float[] logits, int token) {
        return logits[token] - logTotal(logits);
    }

    /** What to take from a logit to make it a log-probability. */
    static double logTotal(float[] logits) {
        double highest = logits[best(logits, logits.length)];
        double total = 0;
        for (float logit : logits) {
            total += exp(logit - highest);
        }
        return highest + StrictMath.log(total);
    }

    /** For x at most 0, within 1e-8 of the true value's size. Several times faster than StrictMath's. */
    static double exp(double x) {
        if (x < NEGLIGIBLE) {
            return 0;
        }
        double n = Math.rint(x * (1 / LN2));
        double r = x - n * LN2;
        double series = 1
                + r
                        * (1
                                + r
                                        * (1. / 2
                                                + r
                                                        * (1. / 6
                                                                + r
                                                                        * (1. / 24
                                                                                + r
                                                                                        * (1. / 120
                                                                                                + r
                                                                                                        * (1. / 720
                                                                                                                + r
                                                                                                                        * (1.
                                                                                                                                / 5040)))))));
        return series * Double.longBitsToDouble(((long) n + Double.MAX_EXPONENT) << 52);
    }
}
