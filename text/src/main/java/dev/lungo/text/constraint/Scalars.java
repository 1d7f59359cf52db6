package dev.lungo.text.constraint;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The terms of a schema's strings and numbers. */
final class Scalars {
    /** The 29th of February is left to leap years. */
    private static final String DATE = "([12]\\d{3}-((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)"
            + "|(0[13578]|1[02])-31)|([12]\\d(0[48]|[2468][048]|[13579][26])|1[26]00|2[048]00)-02-29)";

    private static final String TIME = "([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,6})?(Z|[+-](0\\d|1[0-4]):[0-5]\\d)";
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final String HOST = "([a-zA-Z0-9]{1,20}(-[a-zA-Z0-9]{3,19}){0,2}\\.){1,3}[a-zA-Z]{2,20}";
    private static final Map<String, String> FORMATS = Map.of(
            "date",
            DATE,
            "time",
            TIME,
            "date-time",
            DATE + "T" + TIME,
            "duration",
            "P(\\d{1,4}[YMWD]|(\\d{1,4}D)?T(\\d{1,4}H(\\d{1,4}M(\\d{1,4}S)?)?|\\d{1,4}M(\\d{1,4}S)?|\\d{1,4}S))",
            "uuid",
            "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
            "ipv4",
            OCTET + "(\\." + OCTET + "){3}",
            "hostname",
            HOST,
            "email",
            "[\\w+-]{1,20}(\\.[\\w+-]{1,20}){0,2}@" + HOST,
            "uri",
            "[a-z][a-z0-9]{0,15}://[a-zA-Z0-9][a-zA-Z0-9.-]{0,99}(:\\d{1,4})?(/([\\w.~!$&'()*+,;=:@/?-]|%[0-9A-F]{2})*)?(#[\\w.~/-]*)?");

    /** As many as a {@code double} tells apart. */
    private static final int USUAL_DECIMALS = 17;

    private final Grammar grammar;

    Scalars(Grammar grammar) {
        this.grammar = grammar;
    }

    Term string(Conjunction schema) {
        int least = schema.least("minLength");
        int most = schema.most("maxLength");
        Set<Term> patterns = new LinkedHashSet<>();
        for (SchemaNode part : schema.parts()) {
            if (part.has("pattern")) {
                patterns.add(pattern(part));
            }
            if (part.has("format") && !isNumeric(part)) {
                patterns.add(format(part));
            }
        }
        return quoted(patterns.stream()
                .map(pattern -> Sized.of(grammar, pattern, least, most))
                .reduce((first, second) -> Both.of(grammar, first, second))
                .orElseGet(() -> grammar.repeat(grammar.chars(CharSet.ANY), least, most)));
    }

    Term quoted(Term content) {
        return grammar.sequence(grammar.literal("\""), Quoted.of(grammar, content));
    }

    static boolean isBounded(Conjunction schema) {
        return schema.hasAny(SchemaNode.OF_NUMBERS) || isInt32(schema);
    }

    Term number(Conjunction schema, boolean whole) {
        if (!isBounded(schema)) {
            String digits = "-?(0|[1-9]\\d{0," + (Numeral.USUAL_DIGITS - 1) + "})";
            return Regex.whole(grammar, whole ? digits : digits + "(\\.\\d{1,20})?([eE][+-]?\\d{1,2})?");
        }
        BigDecimal least = bounds(schema, "minimum", "exclusiveMinimum", whole, 1)
                .max(Comparator.naturalOrder())
                .orElse(null);
        BigDecimal most = bounds(schema, "maximum", "exclusiveMaximum", whole, -1)
                .min(Comparator.naturalOrder())
                .orElse(null);
        return Numeral.between(grammar, least, most, whole ? 0 : Math.max(decimalsNear(least), decimalsNear(most)));
    }

    /** Included bounds. An excluded one moves by a whole {@code double}, so that no reader rounds a number onto it. */
    private static Stream<BigDecimal> bounds(
            Conjunction schema, String included, String excluded, boolean whole, int inwards) {
        Stream<BigDecimal> moved = schema.having(excluded).map(part -> {
            BigDecimal bound = part.number(excluded);
            if (whole) {
                return bound.setScale(0, inwards > 0 ? RoundingMode.FLOOR : RoundingMode.CEILING)
                        .add(BigDecimal.valueOf(inwards));
            }
            double next = Math.nextAfter(bound.doubleValue(), inwards * Double.MAX_VALUE);
            return BigDecimal.valueOf(next);
        });
        Stream<BigDecimal> ofFormat = isInt32(schema)
                ? Stream.of(BigDecimal.valueOf(inwards > 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE))
                : Stream.empty();
        return Stream.concat(
                schema.having(included).map(part -> part.number(included)), Stream.concat(moved, ofFormat));
    }

    /** A tiny bound needs more places. The neighbour of an excluded 0 is too tiny to be meant. */
    private static int decimalsNear(@Nullable BigDecimal bound) {
        return bound == null || Math.abs(bound.doubleValue()) <= Double.MIN_VALUE
                ? USUAL_DECIMALS
                : Math.max(USUAL_DECIMALS, bound.scale());
    }

    private Term pattern(SchemaNode part) {
        String pattern = part.text("pattern");
        try {
            return Regex.anywhere(grammar, pattern);
        } catch (IllegalArgumentException e) {
            throw part.fault("pattern", "cannot be used. " + e.getMessage());
        }
    }

    private Term format(SchemaNode part) {
        String pattern = FORMATS.get(part.text("format"));
        if (pattern == null) {
            throw part.fault("format", "must be one of " + String.join(", ", new TreeSet<>(FORMATS.keySet())));
        }
        return Regex.whole(grammar, pattern);
    }

    private static boolean isNumeric(SchemaNode part) {
        return Set.of("int32", "int64", "float", "double").contains(part.text("format"));
    }

    private static boolean isInt32(Conjunction schema) {
        return schema.having("format").anyMatch(part -> part.text("format").equals("int32"));
    }
}
