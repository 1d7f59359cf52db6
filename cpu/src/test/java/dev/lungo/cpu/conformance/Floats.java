package dev.lungo.cpu.conformance;

import static org.assertj.core.api.Assertions.fail;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/** Makes and compares rows of floats. */
final class Floats {
    /** The most by which one rounding to float changes a number, relative to it. */
    static final double UNIT = 0x1p-24;

    private Floats() {}

    static float[] of(int count, IntToDoubleFunction element) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) element.applyAsDouble(i);
        }
        return values;
    }

    static float[] gaussian(Random random, int count, double spread) {
        return of(count, _ -> spread * random.nextGaussian());
    }

    static float[][] gaussian(Random random, int rows, int width, double spread) {
        return Stream.generate(() -> gaussian(random, width, spread))
                .limit(rows)
                .toArray(float[][]::new);
    }

    /** A NaN or an infinity must be met exactly. */
    static void assertClose(String what, float[] actual, IntToDoubleFunction expected, IntToDoubleFunction tolerance) {
        for (int i = 0; i < actual.length; i++) {
            double wanted = expected.applyAsDouble(i);
            boolean close = Float.isFinite((float) wanted)
                    ? Math.abs(actual[i] - wanted) <= tolerance.applyAsDouble(i)
                    : Float.compare(actual[i], (float) wanted) == 0;
            if (!close) {
                fail("%s: element %d is %s, not %s within %s.", what, i, actual[i], wanted, tolerance.applyAsDouble(i));
            }
        }
    }

    /** All NaNs count as one. */
    static void assertSameBits(String what, float[] actual, float[] expected) {
        int i = Arrays.mismatch(actual, expected);
        if (i >= 0) {
            fail("%s: element %d is %s, not %s.", what, i, actual[i], expected[i]);
        }
    }
}
