package dev.lungo.cuda.conformance;

import static dev.lungo.cuda.conformance.Numbers.F16_UNIT;
import static dev.lungo.cuda.conformance.Numbers.F32_UNIT;

import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Rope;
import java.util.Arrays;
import java.util.List;

/** What happens to one head, in double precision, with the most that a kernel's roundings can change it. */
final class HeadMath {
    /** Where a plan rounds to F16. */
    enum Rounding {
        NOWHERE,
        /** The scaled queries, the cache's values and the softmax's weights. */
        TILES,
        /** The queries before their scale, the softmax's weights and the output. */
        CUDNN;

        static Rounding of(String tag) {
            return tag.startsWith("tiles") ? TILES : tag.startsWith("cudnn") ? CUDNN : NOWHERE;
        }
    }

    private HeadMath() {}

    static Bounded rmsNorm(Bounded x, float[] scale, float epsilon) {
        double squares = 0;
        double squaresSlack = 0;
        for (int i = 0; i < x.length(); i++) {
            squares += x.values()[i] * x.values()[i];
            squaresSlack += 2 * x.largest(i) * x.slack()[i];
        }
        double inverse = 1 / Math.sqrt(squares / x.length() + epsilon);
        // A lane's sum, five steps across the lanes, the mean, a root within two units, and two products.
        double share = (x.length() / 32.0 + 12) * F32_UNIT + squaresSlack / squares;
        Bounded y = new Bounded(x.length());
        for (int i = 0; i < x.length(); i++) {
            y.values()[i] = x.values()[i] * inverse * scale[i];
            y.slack()[i] = (x.slack()[i] + share * x.largest(i)) * inverse * Math.abs(scale[i]);
        }
        return y;
    }

    static Bounded rotate(Bounded x, Rope rope, int position) {
        Bounded y = new Bounded(x.values().clone(), x.slack().clone());
        int pairs = rope.frequencies().length;
        for (int pair = 0; pair < pairs; pair++) {
            int a = rope.pairing() == Rope.Pairing.HALVES ? pair : 2 * pair;
            int b = rope.pairing() == Rope.Pairing.HALVES ? pair + pairs : a + 1;
            float angle = position * rope.frequencies()[pair];
            double cosine = rope.magnitude() * Math.cos(angle);
            double sine = rope.magnitude() * Math.sin(angle);
            y.values()[a] = x.values()[a] * cosine - x.values()[b] * sine;
            y.values()[b] = x.values()[b] * cosine + x.values()[a] * sine;
            // A sine within two units, its magnitude, a product and a sum.
            double slack = x.slack()[a] + x.slack()[b] + 4 * F32_UNIT * (x.largest(a) + x.largest(b));
            y.slack()[a] = rope.magnitude() * slack;
            y.slack()[b] = rope.magnitude() * slack;
        }
        return y;
    }

    /** What a key or value is worth once it is in the cache. */
    static Bounded stored(Bounded x, KvType cache, Rounding rounding) {
        return switch (cache) {
            case F32 -> x;
            case F16 -> x.rounded(Numbers::half);
            case Q8_0 -> rounding == Rounding.TILES ? quantized(x).rounded(Numbers::half) : quantized(x);
        };
    }

    /** A query that gives scores in units of log 2. */
    static Bounded scaled(Bounded given, float scale, Rounding rounding) {
        Bounded query = rounding == Rounding.CUDNN ? given.rounded(Numbers::half) : given;
        Bounded y = new Bounded(query.length());
        for (int i = 0; i < y.length(); i++) {
            y.values()[i] = query.values()[i] * scale / Math.log(2);
            y.slack()[i] = (query.slack()[i] + 2 * F32_UNIT * query.largest(i)) * scale / Math.log(2);
        }
        return rounding == Rounding.TILES ? y.rounded(Numbers::half) : y;
    }

    /** @param query as {@link #scaled} gives it */
    static Bounded attend(Bounded query, List<Bounded> keys, List<Bounded> values, Rounding rounding) {
        Bounded scores = scores(query, keys);
        double highest = Arrays.stream(scores.values()).max().orElseThrow();
        double total = Arrays.stream(scores.values())
                .map(score -> Math.pow(2, score - highest))
                .sum();
        double totalSlack = 0;
        Bounded mixed = new Bounded(query.length());
        // Each page may rescale what came before, by a power within two units; then come the sums and the division.
        double arithmetic = (keys.size() + 4 * (keys.size() / 32.0 + 2) + 40) * F32_UNIT;
        for (int j = 0; j < keys.size(); j++) {
            double below = highest - scores.values()[j];
            double weight = Math.pow(2, -below);
            double slack = weight * (Math.pow(2, scores.slack()[j] + F32_UNIT * below) - 1 + arithmetic);
            totalSlack += slack;
            if (rounding != Rounding.NOWHERE) {
                // The weights become F16, perhaps subnormal, after their total has been taken. cuDNN may divide first.
                slack += F16_UNIT * (weight + slack) + 0x1p-25 * (rounding == Rounding.CUDNN ? total : 1);
            }
            Bounded value = values.get(j);
            for (int i = 0; i < mixed.length(); i++) {
                mixed.values()[i] += weight * value.values()[i];
                mixed.slack()[i] += slack * value.largest(i) + weight * value.slack()[i];
            }
        }
        for (int i = 0; i < mixed.length(); i++) {
            mixed.values()[i] /= total;
            mixed.slack()[i] = (mixed.slack()[i] + totalSlack * Math.abs(mixed.values()[i])) / (total - totalSlack);
        }
        return rounding == Rounding.CUDNN ? mixed.rounded(Numbers::half) : mixed;
    }

    private static Bounded scores(Bounded query, List<Bounded> keys) {
        Bounded scores = new Bounded(keys.size());
        for (int j = 0; j < keys.size(); j++) {
            Bounded key = keys.get(j);
            double sum = 0;
            double slack = 0;
            double share = (query.length() + 2) * F32_UNIT;
            for (int i = 0; i < query.length(); i++) {
                sum += query.values()[i] * key.values()[i];
                slack += query.slack()[i] * key.largest(i)
                        + query.largest(i) * (key.slack()[i] + share * key.largest(i));
            }
            scores.values()[j] = sum;
            scores.slack()[j] = slack;
        }
        return scores;
    }

    private static Bounded quantized(Bounded x) {
        Bounded y = new Bounded(x.length());
        for (int start = 0; start < x.length(); start += KvType.BLOCK) {
            int end = Math.min(x.length(), start + KvType.BLOCK);
            double leastPeak = 0;
            double mostPeak = 0;
            for (int i = start; i < end; i++) {
                // The margin is for the divisions and the product that make a scale and a code.
                leastPeak = Math.max(leastPeak, (Math.abs(x.values()[i]) - x.slack()[i]) * (1 - 2 * F32_UNIT));
                mostPeak = Math.max(mostPeak, x.largest(i) * (1 + 2 * F32_UNIT));
            }
            for (int i = start; i < end; i++) {
                double least = Math.abs(x.values()[i]) - x.slack()[i];
                double sign = Math.copySign(1, x.values()[i]);
                y.setBetween(
                        i,
                        sign * Math.rint(127 * least / mostPeak) * Numbers.half(leastPeak / 127),
                        sign * Math.rint(127 * x.largest(i) / leastPeak) * Numbers.half(mostPeak / 127));
            }
        }
        return y;
    }
}
