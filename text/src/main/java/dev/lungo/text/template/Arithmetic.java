package dev.lungo.text.template;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Python's arithmetic operators, on numbers, strings and lists. */
final class Arithmetic {
    private Arithmetic() {}

    static Object apply(String operator, Object a, Object b) {
        if (a instanceof Text x && b instanceof Text y && operator.equals("+")) {
            return x.isMarkup() || y.isMarkup()
                    ? Strings.escape(x).concat(Strings.escape(y)).withMarkup(true)
                    : x.concat(y);
        } else if (a instanceof Text format && operator.equals("%")) {
            return PercentFormat.format(format, b);
        }
        Int x = Int.from(a);
        Int y = Int.from(b);
        if (x != null && y != null) {
            return integers(operator, x.value(), y.value(), x.literal() || y.literal());
        } else if (Comparisons.isNumber(a) && Comparisons.isNumber(b)) {
            Real p = real(a);
            Real q = real(b);
            return new Real(reals(operator, p.value(), q.value()), p.literal() || q.literal());
        } else if (operator.equals("+")
                && a instanceof Seq p
                && b instanceof Seq q
                && p.kind() == q.kind()
                && p.kind().isStored()) {
            List<Object> items = newList((long) p.items().size() + q.items().size());
            items.addAll(p.items());
            items.addAll(q.items());
            return new Seq(p.kind(), items);
        } else if (operator.equals("*") && (x != null || y != null)) {
            return x != null ? repeat(b, Int.index(x)) : repeat(a, Int.index(b));
        }
        Undefined.require(a);
        Undefined.require(b);
        throw TemplateException.failure("unsupported operand types for " + operator + ": '" + Values.typeName(a)
                + "' and '" + Values.typeName(b) + "'");
    }

    static Object sign(boolean negate, Object value) {
        Int integer = Int.from(value);
        if (integer != null) {
            return negate ? new Int(integer.value().negate(), integer.literal()) : integer;
        }
        Real real = real(value);
        return negate ? new Real(-real.value(), real.literal()) : real;
    }

    static Real real(Object value) {
        Real real = Real.from(value);
        if (real == null) {
            throw Values.refuse(value, "is not a number");
        }
        return real;
    }

    /** Room for items that are already paid for. */
    static List<Object> newList(long size) {
        Sandbox.allocate(32 + 4 * size);
        return new ArrayList<>((int) size);
    }

    private static Object repeat(Object value, int times) {
        if (value instanceof Text text) {
            return new TextBuilder().repeat(text, times).build().withMarkup(text.isMarkup());
        } else if (value instanceof Seq seq && seq.kind().isStored()) {
            long size = (long) seq.items().size() * Math.max(times, 0);
            List<Object> items = newList(size);
            while (items.size() < size) {
                items.addAll(seq.items());
            }
            return new Seq(seq.kind(), items);
        }
        throw Values.refuse(value, "cannot be multiplied");
    }

    private static Object integers(String operator, BigInteger a, BigInteger b, boolean literal) {
        Sandbox.scan((long) a.bitLength() + b.bitLength());
        if (operator.equals("/") || (operator.equals("**") && b.signum() < 0)) {
            double x = real(new Int(a, literal)).value();
            return new Real(reals(operator, x, real(new Int(b, literal)).value()), literal);
        }
        BigInteger result = switch (operator) {
            case "+" -> a.add(b);
            case "-" -> a.subtract(b);
            case "*" -> a.multiply(b);
            case "//" -> a.subtract(modulo(a, b)).divide(b);
            case "%" -> modulo(a, b);
            default -> power(a, b);
        };
        return Int.checked(result, literal);
    }

    private static BigInteger modulo(BigInteger a, BigInteger b) {
        checkDivisor(b.signum());
        BigInteger rest = a.remainder(b);
        return rest.signum() * b.signum() < 0 ? rest.add(b) : rest;
    }

    private static BigInteger power(BigInteger base, BigInteger exponent) {
        int baseBits = base.abs().bitLength();
        if (baseBits <= 1) {
            return exponent.signum() == 0 ? BigInteger.ONE : exponent.testBit(0) ? base : base.abs();
        }
        int times = Int.index(new Int(exponent, false));
        Int.checkBits((baseBits - 1L) * times);
        return base.pow(times);
    }

    private static double reals(String operator, double a, double b) {
        return switch (operator) {
            case "+" -> a + b;
            case "-" -> a - b;
            case "*" -> a * b;
            case "/" -> a / checkDivisor(b);
            case "//" -> {
                double quotient = Math.rint((a - modulo(a, b)) / b);
                yield quotient == 0 ? Math.copySign(0, a / b) : quotient;
            }
            case "%" -> modulo(a, b);
            default -> {
                double power = a == 1 ? 1 : Math.pow(a, b);
                if (!Double.isFinite(power) && Double.isFinite(a) && Double.isFinite(b)) {
                    throw TemplateException.failure("a power has no finite real result");
                }
                yield power;
            }
        };
    }

    private static double modulo(double a, double b) {
        double rest = a % checkDivisor(b);
        return rest == 0 ? Math.copySign(0, b) : (rest < 0) == (b < 0) ? rest : rest + b;
    }

    private static double checkDivisor(double divisor) {
        if (divisor == 0) {
            throw TemplateException.failure("division by zero");
        }
        return divisor;
    }
}
