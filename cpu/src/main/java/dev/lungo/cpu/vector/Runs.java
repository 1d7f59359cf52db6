package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.FLOATS;
import static dev.lungo.cpu.vector.Lanes.HALVES;
import static dev.lungo.cpu.vector.Lanes.INTS;
import static dev.lungo.cpu.vector.Lanes.LANES;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.I2F;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LT;
import static jdk.incubator.vector.VectorOperators.S2I;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;

/** Element-wise loops over runs of numbers, whose counts are multiples of 16. */
final class Runs {
    /** The difference between the exponent biases of F32 and F16, in a float's exponent field. */
    private static final int REBIAS = (127 - 15) << 23;

    /** Adding this rounds to an integer n, and leaves n + 127, a float's biased exponent, in the low bits. */
    private static final float ROUNDER = 0x1.8p23f + 127;

    private static final float LOG2_E = 0x1.715476p0f;

    /** Few enough bits that n times it is exact. */
    private static final float LN2_HIGH = 0x1.62ep-1f;

    private static final float LN2_LOW = (float) (StrictMath.log(2) - LN2_HIGH);

    private Runs() {}

    /** F16 to F32, exactly. No step makes a subnormal float, which some CPUs take a hundred cycles over. */
    static void widenHalves(long from, long to, int count) {
        for (int i = 0; i < count; i += LANES) {
            IntVector half = (IntVector) ShortVector.fromMemorySegment(HALVES, ALL, from + 2L * i, ORDER)
                    .convertShape(S2I, INTS, 0);
            IntVector magnitude = half.and(0x7fff);
            IntVector normal = magnitude.lanewise(LSHL, 13).add(REBIAS);
            IntVector subnormal =
                    ((FloatVector) magnitude.convert(I2F, 0)).mul(0x1p-24f).reinterpretAsInts();
            normal.blend(subnormal, magnitude.compare(LT, 0x400))
                    .blend(normal.add(REBIAS), magnitude.compare(GT, 0x7bff))
                    .or(half.and(Integer.MIN_VALUE))
                    .intoMemorySegment(ALL, to + 4L * i, ORDER);
        }
    }

    static void scale(long floats, int count, float factor) {
        for (int i = 0; i < count; i += LANES) {
            long at = floats + 4L * i;
            fromMemorySegment(FLOATS, ALL, at, ORDER).mul(factor).intoMemorySegment(ALL, at, ORDER);
        }
    }

    /** Replaces each x with {@code x * share + y * otherShare}, where y is its counterpart in {@code others}. */
    static void combine(long floats, float share, long others, float otherShare, int count) {
        for (int i = 0; i < count; i += LANES) {
            fromMemorySegment(FLOATS, ALL, floats + 4L * i, ORDER)
                    .mul(share)
                    .add(fromMemorySegment(FLOATS, ALL, others + 4L * i, ORDER).mul(otherShare))
                    .intoMemorySegment(ALL, floats + 4L * i, ORDER);
        }
    }

    /**
     * Replaces each x with e^(x - shift), as 2^n * e^r with r within half of ln 2. For exponents up to 89; exactly 0
     * from -88 down. A NaN stays one.
     */
    static void exponentiate(long floats, int count, float shift) {
        for (int i = 0; i < count; i += LANES) {
            long at = floats + 4L * i;
            FloatVector exponent = fromMemorySegment(FLOATS, ALL, at, ORDER).sub(shift);
            FloatVector x = exponent.blend(-88f, exponent.compare(LT, -88f));
            FloatVector biased = x.mul(LOG2_E).add(ROUNDER);
            FloatVector n = biased.sub(ROUNDER);
            FloatVector r = x.sub(n.mul(LN2_HIGH)).sub(n.mul(LN2_LOW));
            FloatVector tail = r.mul(1f / 720).add(1f / 120).mul(r).add(1f / 24);
            FloatVector series = tail.mul(r).add(1f / 6).mul(r).add(1f / 2);
            FloatVector power = biased.reinterpretAsInts().lanewise(LSHL, 23).reinterpretAsFloats();
            series.mul(r).add(1f).mul(r).add(1f).mul(power).intoMemorySegment(ALL, at, ORDER);
        }
    }
}
