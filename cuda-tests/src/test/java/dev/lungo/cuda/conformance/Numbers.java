package dev.lungo.cuda.conformance;

import dev.lungo.graph.ir.Rope;
import java.util.Random;

/** Roundings, their units, and numbers to test with. */
final class Numbers {
    /** The most that one F32 operation is off, as a share of its result, if it truncates as tensor cores do. */
    static final double F32_UNIT = 0x1p-23;

    /** The most that rounding to the nearest F16 changes a normal number, as a share of it. */
    static final double F16_UNIT = 0x1p-11;

    private Numbers() {}

    /** To the nearest, ties to even. */
    static float bfloat(float x) {
        int bits = Float.floatToRawIntBits(x);
        return Float.isNaN(x) ? x : Float.intBitsToFloat((bits + 0x7fff + (bits >>> 16 & 1)) & 0xffff0000);
    }

    static float half(double x) {
        return Float.float16ToFloat(Float.floatToFloat16((float) x));
    }

    static float[] gaussians(int count, double deviation, Random random) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) (deviation * random.nextGaussian());
        }
        return values;
    }

    static Rope rope(int rotated, Rope.Pairing pairing) {
        float[] frequencies = new float[rotated / 2];
        for (int pair = 0; pair < frequencies.length; pair++) {
            frequencies[pair] = (float) Math.pow(1000, -2.0 * pair / rotated);
        }
        return new Rope(frequencies, 1.125f, pairing);
    }
}
