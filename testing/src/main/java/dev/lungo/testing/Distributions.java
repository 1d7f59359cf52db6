package dev.lungo.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;

/** What rows of logits predict, in doubles and without any of Lungo's own code. */
public final class Distributions {
    private Distributions() {}

    public static double[] logSoftmax(float[] logits) {
        double highest = IntStream.range(0, logits.length)
                .mapToDouble(i -> logits[i])
                .max()
                .orElseThrow();
        double total = IntStream.range(0, logits.length)
                .mapToDouble(i -> Math.exp(logits[i] - highest))
                .sum();
        double shift = highest + Math.log(total);
        return IntStream.range(0, logits.length)
                .mapToDouble(i -> logits[i] - shift)
                .toArray();
    }

    public static double meanKl(float[][] reference, float[][] actual) {
        assertThat(actual).hasDimensions(reference.length, reference[0].length);
        double sum = 0;
        for (int position = 0; position < reference.length; position++) {
            double[] p = logSoftmax(reference[position]);
            double[] q = logSoftmax(actual[position]);
            sum += IntStream.range(0, p.length)
                    .mapToDouble(i -> Math.exp(p[i]) * (p[i] - q[i]))
                    .sum();
        }
        return sum / reference.length;
    }
}
