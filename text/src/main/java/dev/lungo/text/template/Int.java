package dev.lungo.text.template;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A Python integer. It is literal if the user gave it, since digits can complete a token such as {@code <unused7>}. */
record Int(BigInteger value, boolean literal) {
    static Int of(long value) {
        return of(value, false);
    }

    static Int of(long value, boolean literal) {
        return new Int(BigInteger.valueOf(value), literal);
    }

    static Int checked(BigInteger value, boolean literal) {
        int bits = value.bitLength();
        if (bits > Long.SIZE) {
            checkBits(bits);
            Sandbox.allocate(bits / Byte.SIZE);
        }
        return new Int(value, literal);
    }

    static void checkBits(long bits) {
        if (bits > Sandbox.MAX_INTEGER_BITS) {
            throw Sandbox.exceeded("an integer is larger than", Sandbox.MAX_INTEGER_BITS, "bits");
        }
    }

    /** Booleans are integers in Python. */
    static @Nullable Int from(Object value) {
        if (value instanceof Boolean flag) {
            return of(flag ? 1 : 0);
        }
        return value instanceof Int integer ? integer : null;
    }

    /** An index, count or width. Values beyond an {@code int} are clamped, since no text or list is that long. */
    static int index(Object value) {
        Int integer = from(value);
        if (integer == null) {
            throw Values.refuse(value, "cannot be interpreted as an integer");
        }
        BigInteger number = integer.value;
        return number.bitLength() < Integer.SIZE
                ? Math.max(number.intValue(), -Integer.MAX_VALUE)
                : number.signum() * Integer.MAX_VALUE;
    }
}
