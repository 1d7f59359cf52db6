package dev.lungo.text.constraint;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * The rest of a number within bounds, in plain decimal notation.
 *
 * @param least in units of the last allowed decimal place, as is {@code most}
 */
record Numeral(BigInteger least, BigInteger most, int decimals, String written) implements Shape.Machine {
    /** Every number of this many digits fits in a {@code long}. */
    static final int USUAL_DIGITS = 18;

    /** Both bounds are included. Where one is missing, a number has no more digits than it needs, or than usual. */
    static Term between(Grammar grammar, @Nullable BigDecimal least, @Nullable BigDecimal most, int decimals) {
        int digits = Math.max(USUAL_DIGITS, 1 + Math.max(wholeDigits(least), wholeDigits(most)));
        BigInteger widest = BigInteger.TEN.pow(digits + decimals).subtract(BigInteger.ONE);
        return new Numeral(
                        least == null ? widest.negate() : units(least, decimals, RoundingMode.CEILING),
                        most == null ? widest : units(most, decimals, RoundingMode.FLOOR),
                        decimals,
                        "")
                .ifPossible(grammar);
    }

    @Override
    public Term step(Grammar grammar, int c) {
        String digits = magnitude();
        int point = digits.indexOf('.');
        boolean fits = c == '-'
                ? written.isEmpty()
                : c == '.'
                        ? decimals > 0 && point < 0 && !digits.isEmpty()
                        : c >= '0'
                                && c <= '9'
                                && (point < 0 ? !digits.equals("0") : digits.length() - point <= decimals);
        return fits ? new Numeral(least, most, decimals, written + (char) c).ifPossible(grammar) : Term.NOTHING;
    }

    private Term ifPossible(Grammar grammar) {
        if (written.isEmpty()) {
            return least.compareTo(most) > 0 ? Term.NOTHING : grammar.machine(this, false);
        }
        boolean negative = written.startsWith("-");
        BigInteger low = negative ? most.negate().max(BigInteger.ONE) : least.max(BigInteger.ZERO);
        BigInteger high = negative ? least.negate() : most;
        String digits = magnitude();
        if (low.compareTo(high) > 0) {
            return Term.NOTHING;
        } else if (digits.isEmpty()) {
            return grammar.machine(this, false);
        }
        int point = digits.indexOf('.');
        BigInteger span = BigInteger.TEN.pow(decimals - (point < 0 ? 0 : digits.length() - point - 1));
        BigInteger start = new BigInteger(digits.replace(".", "")).multiply(span);
        boolean mayEnd = !digits.endsWith(".") && start.compareTo(low) >= 0;
        // Each turn tries one more digit before the point.
        while (start.compareTo(high) <= 0) {
            grammar.spend(Grammar.TERM_WORK);
            if (start.add(span).compareTo(low) > 0) {
                return grammar.machine(this, mayEnd);
            } else if (point >= 0 || start.signum() == 0) {
                break;
            }
            start = start.multiply(BigInteger.TEN);
            span = span.multiply(BigInteger.TEN);
        }
        return Term.NOTHING;
    }

    private String magnitude() {
        return written.startsWith("-") ? written.substring(1) : written;
    }

    private static int wholeDigits(@Nullable BigDecimal bound) {
        return bound == null ? 0 : bound.precision() - bound.scale();
    }

    private static BigInteger units(BigDecimal bound, int decimals, RoundingMode rounding) {
        return bound.setScale(decimals, rounding).unscaledValue();
    }
}
