package dev.lungo.text.template;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** A Python float, literal if the user gave it. */
record Real(double value, boolean literal) {
    static @Nullable Real from(Object value) {
        Int integer = Int.from(value);
        if (integer == null) {
            return value instanceof Real real ? real : null;
        }
        double converted = integer.value().doubleValue();
        if (Double.isInfinite(converted)) {
            throw TemplateException.failure("an integer is too large to convert to a float");
        }
        return new Real(converted, integer.literal());
    }

    Int toInt(RoundingMode mode) {
        if (!Double.isFinite(value)) {
            throw TemplateException.failure("cannot convert float " + repr() + " to an integer");
        }
        return Int.checked(exact().setScale(0, mode).toBigInteger(), literal);
    }

    /** Every decimal digit of a finite value, which is slow for a large exponent. */
    BigDecimal exact() {
        Sandbox.spend(20L + (value == 0 ? 0 : Math.abs(Math.getExponent(value))));
        return new BigDecimal(value);
    }

    /** The shortest digits that read back as this value, with an exponent outside 1e-4 to 1e16. */
    String repr() {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        } else if (value == 0) {
            return Double.toString(value);
        }
        Sandbox.spend(20);
        BigDecimal decimal = BigDecimal.valueOf(value).stripTrailingZeros();
        // Java writes at least two digits, even where one identifies the value.
        BigDecimal oneDigit = decimal.round(new MathContext(1));
        if (decimal.precision() == 2 && oneDigit.doubleValue() == value) {
            decimal = oneDigit;
        }
        int exponent = exponent(decimal);
        if (exponent < -4 || exponent >= 16) {
            return decimal.scaleByPowerOfTen(-exponent).toPlainString() + exponentSuffix(exponent);
        }
        return decimal.toPlainString() + (decimal.scale() > 0 ? "" : ".0");
    }

    static int exponent(BigDecimal decimal) {
        return decimal.signum() == 0 ? 0 : decimal.precision() - decimal.scale() - 1;
    }

    static String exponentSuffix(int exponent) {
        return (exponent < 0 ? "e-" : "e+") + (Math.abs(exponent) < 10 ? "0" : "") + Math.abs(exponent);
    }
}
