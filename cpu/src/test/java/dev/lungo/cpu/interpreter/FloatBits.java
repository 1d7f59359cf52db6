package dev.lungo.cpu.interpreter;

import static java.lang.Float.floatToRawIntBits;
import static java.lang.Float.intBitsToFloat;

/** x86 single precision under the default MXCSR. It works on bits, as Java leaves the choice of NaN open. */
final class FloatBits {
    private static final int SIGN = 0x8000_0000;
    private static final int EXPONENT = 0x7F80_0000;
    private static final int QUIET = 0x0040_0000;
    private static final int DEFAULT_NAN = 0xFFC0_0000;

    private FloatBits() {}

    static int add(int a, int b) {
        return outcome(intBitsToFloat(a) + intBitsToFloat(b), a, b, 0);
    }

    static int subtract(int a, int b) {
        return outcome(intBitsToFloat(a) - intBitsToFloat(b), a, b, 0);
    }

    static int multiply(int a, int b) {
        return outcome(intBitsToFloat(a) * intBitsToFloat(b), a, b, 0);
    }

    static int divide(int a, int b) {
        return outcome(intBitsToFloat(a) / intBitsToFloat(b), a, b, 0);
    }

    /** A double has over twice a float's digits, so rounding twice is harmless. */
    static int squareRoot(int a) {
        return outcome((float) Math.sqrt(intBitsToFloat(a)), a, 0, 0);
    }

    /** The second operand, unchanged, if either is NaN or both are zero. */
    static int maximum(int a, int b) {
        return intBitsToFloat(a) > intBitsToFloat(b) ? a : b;
    }

    static int minimum(int a, int b) {
        return intBitsToFloat(a) < intBitsToFloat(b) ? a : b;
    }

    static int multiplyAdd(int x, int y, int z) {
        return outcome(Math.fma(intBitsToFloat(x), intBitsToFloat(y), intBitsToFloat(z)), x, y, z);
    }

    static int negatedMultiplyAdd(int x, int y, int z) {
        return outcome(Math.fma(-intBitsToFloat(x), intBitsToFloat(y), intBitsToFloat(z)), x, y, z);
    }

    /** Ties go to even; NaN and whatever does not fit, of either sign, become the lowest integer. */
    static int toInteger(int a) {
        double rounded = Math.rint(intBitsToFloat(a));
        return Math.abs(rounded) <= Integer.MAX_VALUE ? (int) rounded : Integer.MIN_VALUE;
    }

    static int fromHalf(int half) {
        return (half & 0x7FFF) > 0x7C00
                ? ((half << 16) & SIGN) | EXPONENT | QUIET | ((half & 0x3FF) << 13)
                : floatToRawIntBits(Float.float16ToFloat((short) half));
    }

    static int toHalf(int a) {
        return isNan(a) ? ((a & SIGN) >>> 16) | 0x7E00 | ((a >>> 13) & 0x3FF) : Float.floatToFloat16(intBitsToFloat(a));
    }

    static int toBfloat(int a) {
        return (isNan(a) ? a | QUIET : flushed(a) + 0x7FFF + ((a >>> 16) & 1)) >>> 16;
    }

    /** The high pair is added first, and each sum is rounded. */
    static int bfloatDot(int sum, int a, int b) {
        return flushingMultiplyAdd(a << 16, b << 16, flushingMultiplyAdd(a & 0xFFFF_0000, b & 0xFFFF_0000, sum));
    }

    private static int flushingMultiplyAdd(int x, int y, int z) {
        int sum = multiplyAdd(flushed(x), flushed(y), flushed(z));
        if ((sum & ~SIGN) == floatToRawIntBits(Float.MIN_NORMAL)) {
            // x86 asks whether a result is tiny after rounding it to 24 bits, not to a subnormal's coarser grid.
            double wide = Math.fma(
                    (double) intBitsToFloat(flushed(x)), intBitsToFloat(flushed(y)), intBitsToFloat(flushed(z)));
            return Math.abs((float) (wide / Float.MIN_NORMAL)) < 1 ? sum & SIGN : sum;
        }
        return flushed(sum);
    }

    private static int flushed(int a) {
        return (a & EXPONENT) == 0 ? a & SIGN : a;
    }

    /** A NaN result is the first NaN among the operands, made quiet, or else the default NaN. */
    private static int outcome(float result, int first, int second, int third) {
        if (!Float.isNaN(result)) {
            return floatToRawIntBits(result);
        }
        return QUIET | (isNan(first) ? first : isNan(second) ? second : isNan(third) ? third : DEFAULT_NAN);
    }

    private static boolean isNan(int a) {
        return (a & ~SIGN) > EXPONENT;
    }
}
