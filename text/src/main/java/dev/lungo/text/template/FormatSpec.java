package dev.lungo.text.template;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** How to lay out one value, for both {@code %} and {@code str.format}. */
final class FormatSpec {
    private static final int MAX_PRECISION = 1_000;

    Text fill = Text.of(" ");
    char align;
    char sign = '-';
    boolean alternate;
    int width;
    char grouping;
    int precision = -1;
    char type;

    /** Reads {@code [[fill]align][sign][#][0][width][grouping][.precision][type]}. */
    static FormatSpec parse(Text text, Object value) {
        FormatSpec spec = new FormatSpec();
        Cursor in = new Cursor(text.string());
        int fillChars = text.isEmpty() ? 0 : text.offsetOf(1);
        boolean hasFill =
                fillChars < text.length() && "<>^=".indexOf(text.string().charAt(fillChars)) >= 0;
        if (hasFill) {
            spec.fill = text.substring(0, fillChars);
            in.at = fillChars;
        }
        spec.align = in.takeAny("<>^=");
        char sign = in.takeAny("+- ");
        spec.sign = sign == 0 ? '-' : sign;
        spec.alternate = in.take("#");
        if (in.take("0")) {
            spec.fill = hasFill ? spec.fill : Text.of("0");
            spec.align = spec.align == 0 && !(value instanceof Text) ? '=' : spec.align;
        }
        spec.width = in.number();
        spec.grouping = in.takeAny(",_");
        spec.precision = in.take(".") ? in.number() : -1;
        spec.type = in.takeAny("sdboxXceEfFgG%");
        if (!in.atEnd() || !spec.suits(value)) {
            throw TemplateException.failure("the format " + TemplateException.quote(text.string()) + " is not valid");
        }
        return spec;
    }

    private boolean suits(Object value) {
        if (value instanceof Text) {
            return align != '=' && sign == '-' && !alternate && grouping == 0;
        }
        return (precision < 0 || value instanceof Real || "eEfFgG%".indexOf(type) >= 0)
                && (grouping != ',' || "boxXc".indexOf(type) < 0);
    }

    Text format(Object value) {
        if (value instanceof Text text && (type == 0 || type == 's')) {
            boolean cut = precision >= 0 && precision < text.codePoints();
            return pad("", cut ? text.substring(0, text.offsetOf(precision)) : text, '<');
        } else if (!Comparisons.isNumber(value) || type == 's') {
            throw Values.refuse(value, "does not suit its format");
        } else if (precision > MAX_PRECISION) {
            throw Sandbox.exceeded("a number's precision is more than", MAX_PRECISION, "digits");
        }
        Sandbox.spend(20L + precision);
        Int integer = Int.from(value);
        if (integer != null && (type == 0 || "dboxXc".indexOf(type) >= 0)) {
            return type == 'c' ? character(integer) : integer(integer);
        }
        return real(Arithmetic.real(value));
    }

    /** Always literal: a number says nothing about who chose it. */
    private Text character(Int code) {
        if (!Character.isValidCodePoint(Int.index(code))) {
            throw TemplateException.failure("the number for format 'c' is not a character");
        }
        return pad("", Text.made(Character.toString(Int.index(code)), true), '>');
    }

    private Text integer(Int integer) {
        int radix = switch (type) {
            case 'b' -> 2;
            case 'o' -> 8;
            case 'x', 'X' -> 16;
            default -> 10;
        };
        String digits = integer.value().abs().toString(radix);
        digits = "0".repeat(Math.max(0, precision - digits.length())) + digits;
        String prefix = signOf(integer.value().signum() < 0) + (alternate && radix != 10 ? "0" + type : "");
        return number(prefix, digits, "", integer.literal());
    }

    private Text real(Real real) {
        if (type != 0 && "eEfFgG%".indexOf(type) < 0) {
            throw Values.refuse(real, "does not suit its format");
        }
        Real size = new Real(Math.abs(real.value()) * (type == '%' ? 100 : 1), false);
        String digits =
                !Double.isFinite(size.value()) || (type == 0 && precision < 0) ? size.repr() : decimal(size.exact());
        String whole = new Cursor(digits).takeWhile(Cursor::isDigit);
        boolean negative = Double.compare(real.value(), 0.0) < 0;
        return number(
                signOf(negative), whole, digits.substring(whole.length()) + (type == '%' ? "%" : ""), real.literal());
    }

    private String decimal(BigDecimal exact) {
        int places = precision < 0 ? 6 : precision;
        if (type == 'f' || type == 'F' || type == '%') {
            return plain(exact.setScale(places, RoundingMode.HALF_EVEN));
        }
        boolean scientific = type == 'e' || type == 'E';
        int significant = scientific ? places + 1 : Math.max(places, 1);
        BigDecimal rounded = exact.round(new MathContext(significant, RoundingMode.HALF_EVEN));
        int exponent = Real.exponent(rounded);
        boolean withExponent = scientific || exponent < -4 || exponent >= significant - (type == 0 ? 1 : 0);
        int shift = withExponent ? exponent : 0;
        BigDecimal mantissa = rounded.scaleByPowerOfTen(-shift);
        mantissa = scientific || alternate
                ? mantissa.setScale(significant - 1 - exponent + shift, RoundingMode.HALF_EVEN)
                : mantissa.stripTrailingZeros();
        if (withExponent) {
            return plain(mantissa) + Real.exponentSuffix(exponent);
        }
        return type == 0 && mantissa.scale() <= 0 ? mantissa.toPlainString() + ".0" : plain(mantissa);
    }

    private String plain(BigDecimal number) {
        return number.toPlainString() + (alternate && number.scale() <= 0 ? "." : "");
    }

    private String signOf(boolean negative) {
        return negative ? "-" : sign == '-' ? "" : String.valueOf(sign);
    }

    /** Zeros that pad a number are grouped along with its digits. */
    private String group(String digits, int room) {
        int size = "boxX".indexOf(type) >= 0 ? 4 : 3;
        int least = align == '=' && fill.string().equals("0") ? room : 0;
        Sandbox.checkTextLength(least);
        Sandbox.spend(Math.max(least, 0));
        StringBuilder reversed = new StringBuilder();
        for (int i = 0; i < digits.length() || reversed.length() < least; i++) {
            if (i > 0 && i % size == 0) {
                reversed.append(grouping);
            }
            reversed.append(i < digits.length() ? digits.charAt(digits.length() - 1 - i) : '0');
        }
        return reversed.reverse().toString();
    }

    private Text number(String prefix, String whole, String rest, boolean literal) {
        boolean grouped = grouping != 0 && !whole.isEmpty();
        String digits = (grouped ? group(whole, width - prefix.length() - rest.length()) : whole) + rest;
        String cased = Character.isUpperCase(type) ? digits.toUpperCase(Locale.ROOT) : digits;
        Text padded = align == '=' ? pad(prefix, Text.of(cased), '>') : pad("", Text.of(prefix + cased), '>');
        return Text.made(padded.string(), literal || padded.hasLiteral());
    }

    private Text pad(String prefix, Text text, char usualAlign) {
        long margin = Math.max(0, (long) width - prefix.length() - text.codePoints());
        long before = switch (align == 0 ? usualAlign : align) {
            case '<' -> 0;
            case '^' -> margin / 2;
            default -> margin;
        };
        return Text.of(prefix).concat(Strings.pad(text, fill, before, margin - before));
    }
}
