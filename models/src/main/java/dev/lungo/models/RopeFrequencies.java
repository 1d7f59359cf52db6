package dev.lungo.models;

import dev.lungo.graph.ir.Rope;
import dev.lungo.models.family.Config;

/**
 * Radians per position for each pair of a head, under each scaling. Floats are rounded where {@code transformers} rounds
 * them, because a position of 100,000 multiplies any difference.
 */
record RopeFrequencies(double base, int headSize) {
    /** The betas are in turns over the original length. */
    record Yarn(double factor, int originalLength, double betaFast, double betaSlow, boolean truncate) {
        static final double BETA_FAST = 32;
        static final double BETA_SLOW = 1;

        /** How much longer queries and keys become, to keep attention as sharp over the longer context. */
        double magnitude(double weight) {
            return factor <= 1 ? 1 : 0.1 * weight * StrictMath.log(factor) + 1;
        }

        /** Model cards tell users to add YaRN and leave the declared length as it is. */
        int contextLength(int declared) {
            return (int) Math.min(Config.MAX_CONTEXT, Math.max(declared, factor * originalLength));
        }
    }

    /** Refuses settings that are each in range, but overflow together. */
    static Rope rope(Settings source, float[] frequencies, double magnitude, Rope.Pairing pairing) {
        boolean finite = Float.isFinite((float) magnitude);
        for (float frequency : frequencies) {
            finite &= frequency >= 0 && frequency < 1e6f;
        }
        if (!finite) {
            throw source.invalid("its RoPE settings give no usable frequencies");
        }
        return new Rope(frequencies, (float) magnitude, pairing);
    }

    /** Every pair turns {@code factor} times more slowly. */
    float[] linear(double factor) {
        float[] frequencies = new float[headSize / 2];
        for (int pair = 0; pair < frequencies.length; pair++) {
            frequencies[pair] = 1 / positionsPerRadian(pair) / (float) factor;
        }
        return frequencies;
    }

    /** Slows the pairs that turn under {@code lowTurns} times in the original length, and blends up to {@code highTurns}. */
    float[] llama3(double factor, int originalLength, double lowTurns, double highTurns) {
        float[] frequencies = linear(1);
        for (int pair = 0; pair < frequencies.length; pair++) {
            float plain = frequencies[pair];
            float wavelength = 1 / plain * (float) (2 * Math.PI);
            if (wavelength > (float) (originalLength / lowTurns)) {
                frequencies[pair] = plain / (float) factor;
            } else if (wavelength >= (float) (originalLength / highTurns) && highTurns > lowTurns) {
                float kept =
                        (1 / wavelength * (float) originalLength - (float) lowTurns) / (float) (highTurns - lowTurns);
                frequencies[pair] = (1 - kept) * plain / (float) factor + kept * plain;
            }
        }
        return frequencies;
    }

    /** Keeps the fast pairs, slows the slow ones, and blends by index between them. */
    float[] yarn(Yarn yarn) {
        double first = pairThatTurns(yarn.betaFast(), yarn.originalLength());
        double last = pairThatTurns(yarn.betaSlow(), yarn.originalLength());
        first = Math.max(yarn.truncate() ? Math.floor(first) : first, 0);
        last = Math.min(yarn.truncate() ? Math.ceil(last) : last, headSize - 1);
        float span = first == last ? 0.001f : (float) (last - first);
        float[] frequencies = new float[headSize / 2];
        for (int pair = 0; pair < frequencies.length; pair++) {
            float kept = 1 - Math.clamp((pair - (float) first) / span, 0f, 1f);
            float plain = 1 / positionsPerRadian(pair);
            float slowed = 1 / ((float) yarn.factor() * positionsPerRadian(pair));
            frequencies[pair] = slowed * (1 - kept) + plain * kept;
        }
        return frequencies;
    }

    private float positionsPerRadian(int pair) {
        return (float) StrictMath.pow((float) base, 2f * pair / headSize);
    }

    private double pairThatTurns(double turns, int positions) {
        return headSize * StrictMath.log(positions / (turns * 2 * Math.PI)) / (2 * StrictMath.log(base));
    }
}
