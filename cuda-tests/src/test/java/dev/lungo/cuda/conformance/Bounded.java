package dev.lungo.cuda.conformance;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** A row of numbers as exact arithmetic gives them, and how far from each a correct kernel can be. */
record Bounded(double[] values, double[] slack) {
    Bounded(int length) {
        this(new double[length], new double[length]);
    }

    static Bounded exactly(float[] source, int from, int length) {
        Bounded row = new Bounded(length);
        Arrays.setAll(row.values, i -> source[from + i]);
        return row;
    }

    int length() {
        return values.length;
    }

    double lowest(int i) {
        return values[i] - slack[i];
    }

    double highest(int i) {
        return values[i] + slack[i];
    }

    double largest(int i) {
        return Math.abs(values[i]) + slack[i];
    }

    void setBetween(int i, double one, double other) {
        values[i] = (one + other) / 2;
        slack[i] = Math.abs(one - other) / 2;
    }

    /** Only a number that may lie on either side of a rounding's boundary keeps any slack. */
    Bounded rounded(DoubleUnaryOperator rounding) {
        Bounded row = new Bounded(length());
        for (int i = 0; i < length(); i++) {
            row.setBetween(i, rounding.applyAsDouble(lowest(i)), rounding.applyAsDouble(highest(i)));
        }
        return row;
    }

    /** Compares with the elements of {@code actual} from {@code from} on. A NaN fails. */
    void check(float[] actual, int from, String what) {
        for (int i = 0; i < length(); i++) {
            if (!(Math.abs(actual[from + i] - values[i]) <= slack[i])) {
                throw new AssertionError("%s: element %d is %s, but must be %s within %.3g"
                        .formatted(what, from + i, actual[from + i], values[i], slack[i]));
            }
        }
    }
}
