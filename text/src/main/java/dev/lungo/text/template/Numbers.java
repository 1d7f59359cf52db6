package dev.lungo.text.template;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** The filters {@code int}, {@code float} and {@code round}. */
final class Numbers {
    /** Longer texts are not read as numbers; Python has the same bound for integers. */
    private static final int MAX_DIGITS = 4_300;

    private Numbers() {}

    static Object toInt(Object value, Arguments arguments) {
        Int integer = value instanceof Text text ? parseInt(text, arguments.integer(1, 10)) : Int.from(value);
        if (integer != null) {
            return integer;
        }
        Real real = real(value);
        return real == null || !Double.isFinite(real.value())
                ? arguments.get(0, Int.of(0))
                : real.toInt(RoundingMode.DOWN);
    }

    static Object toReal(Object value, Arguments arguments) {
        Real real = real(value);
        return real == null ? arguments.get(0, new Real(0, false)) : real;
    }

    private static @Nullable Real real(Object value) {
        return Undefined.require(value) instanceof Text text ? parseReal(text) : Real.from(value);
    }

    /** Lower case, with ASCII digits, and without outer space or the underscores between digits. */
    private static String normalize(Text text, int radix) {
        String chars = Strings.strip(text, None.NONE, true, true).string();
        if (chars.length() > MAX_DIGITS) {
            return "";
        }
        Sandbox.spend(50L + 4L * chars.length());
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < chars.length(); i++) {
            char c = chars.charAt(i);
            boolean separates = c == '_'
                    && i > 0
                    && i + 1 < chars.length()
                    && Character.digit(chars.charAt(i - 1), radix) >= 0
                    && Character.digit(chars.charAt(i + 1), radix) >= 0;
            if (!separates) {
                plain.append(
                        Character.isDigit(c)
                                ? Character.forDigit(Character.digit(c, 10), 10)
                                : Character.toLowerCase(c));
            }
        }
        return plain.toString();
    }

    private static @Nullable Int parseInt(Text text, int base) {
        Cursor in = new Cursor(normalize(text, base == 0 ? 16 : base));
        boolean negative = in.takeAny("+-") == '-';
        int prefixed = in.peek() == '0' ? radixOfPrefix(in.peek(1)) : 10;
        int radix = base == 0 ? prefixed : base;
        in.at += prefixed != 10 && prefixed == radix ? 2 : 0;
        String digits = in.takeWhile(c -> Character.digit(c, radix) >= 0);
        if (digits.isEmpty() || !in.atEnd()) {
            return null;
        }
        BigInteger size = new BigInteger(digits, radix);
        return Int.checked(negative ? size.negate() : size, text.hasLiteral());
    }

    static int radixOfPrefix(char letter) {
        return switch (letter) {
            case 'b', 'B' -> 2;
            case 'o', 'O' -> 8;
            case 'x', 'X' -> 16;
            default -> 10;
        };
    }

    private static @Nullable Real parseReal(Text text) {
        Cursor in = new Cursor(normalize(text, 10));
        int sign = in.takeAny("+-") == '-' ? -1 : 1;
        if (in.take("nan") || in.take("infinity") || in.take("inf")) {
            double special = in.text.endsWith("nan") ? Double.NaN : sign * Double.POSITIVE_INFINITY;
            return in.atEnd() ? new Real(special, text.hasLiteral()) : null;
        }
        int digits = in.takeWhile(Cursor::isDigit).length()
                + (in.take(".") ? in.takeWhile(Cursor::isDigit).length() : 0);
        if (digits > 0 && in.take("e")) {
            in.takeAny("+-");
            digits = in.takeWhile(Cursor::isDigit).length();
        }
        return digits > 0 && in.atEnd() ? new Real(Double.parseDouble(in.text), text.hasLiteral()) : null;
    }

    static Object round(Object value, Arguments arguments) {
        // A float has no digits outside this range.
        int places = Math.clamp(arguments.integer(0, 0), -400, 400);
        Sandbox.spend(Math.abs(places));
        String method = Values.text(arguments.get(1, Text.of("common"))).string();
        if (method.equals("ceil") || method.equals("floor")) {
            Object scale = Arithmetic.apply("**", Int.of(10), Int.of(places));
            Real scaled = Arithmetic.real(Arithmetic.apply("*", value, scale));
            return Arithmetic.apply(
                    "/", scaled.toInt(method.equals("ceil") ? RoundingMode.CEILING : RoundingMode.FLOOR), scale);
        } else if (!method.equals("common")) {
            throw TemplateException.failure("the method of round must be common, ceil or floor");
        }
        Int integer = Int.from(value);
        if (integer != null) {
            BigDecimal rounded = new BigDecimal(integer.value()).setScale(Math.min(places, 0), RoundingMode.HALF_EVEN);
            return Int.checked(rounded.toBigInteger(), integer.literal());
        }
        Real real = Arithmetic.real(value);
        if (!Double.isFinite(real.value())) {
            return real;
        }
        double rounded = real.exact().setScale(places, RoundingMode.HALF_EVEN).doubleValue();
        return new Real(Math.copySign(rounded, real.value()), real.literal());
    }
}
