package dev.lungo.text.template;

import java.math.BigDecimal;

/** Python's equality, order and membership. */
final class Comparisons {
    /** The order of NaN against anything. */
    private static final int UNORDERED = 2;

    private Comparisons() {}

    static boolean holds(String operator, Object a, Object b) {
        return switch (operator) {
            case "==" -> equal(a, b);
            case "!=" -> !equal(a, b);
            case "in" -> contains(b, a);
            case "not in" -> !contains(b, a);
            case "<" -> order(a, b) == -1;
            case "<=" -> order(a, b) <= 0;
            case ">" -> order(a, b) == 1;
            case ">=" -> order(b, a) <= 0;
            default -> throw new IllegalStateException(operator);
        };
    }

    @SuppressWarnings("ReferenceEquality") // Python compares all other objects by identity
    static boolean equal(Object a, Object b) {
        if (a instanceof Text x && b instanceof Text y) {
            if (x.length() != y.length()) {
                return false;
            }
            Sandbox.scan(x.length());
            return x.string().equals(y.string());
        } else if (isNumber(a) && isNumber(b)) {
            return orderNumbers(a, b) == 0;
        } else if (a == b) {
            return true;
        } else if (a instanceof Seq x && b instanceof Seq y) {
            return x.kind() == y.kind() && x.items().size() == y.items().size() && firstDifference(x, y) < 0;
        } else if (a instanceof Dict x && b instanceof Dict y) {
            return x.size() == y.size() && sameEntries(x, y);
        }
        return a instanceof Undefined && b instanceof Undefined;
    }

    private static boolean equalInside(Object a, Object b) {
        Sandbox.enter();
        boolean equal = equal(a, b);
        Sandbox.leave();
        return equal;
    }

    private static int firstDifference(Seq a, Seq b) {
        for (int i = 0; i < Math.min(a.items().size(), b.items().size()); i++) {
            if (!equalInside(a.items().get(i), b.items().get(i))) {
                return i;
            }
        }
        return -1;
    }

    private static boolean sameEntries(Dict a, Dict b) {
        for (Dict.Entry entry : a.entries()) {
            Object other = b.get(entry.key());
            if (other == null || !equalInside(entry.value(), other)) {
                return false;
            }
        }
        return true;
    }

    static boolean isNumber(Object value) {
        return value instanceof Int || value instanceof Real || value instanceof Boolean;
    }

    /** A total order for sorting, with NaN last. */
    static int sortOrder(Object a, Object b) {
        int order = order(a, b);
        return order == UNORDERED ? Boolean.compare(isNan(a), isNan(b)) : order;
    }

    private static boolean isNan(Object value) {
        return value instanceof Real real && Double.isNaN(real.value());
    }

    private static int order(Object a, Object b) {
        if (isNumber(a) && isNumber(b)) {
            return orderNumbers(a, b);
        } else if (a instanceof Text x && b instanceof Text y) {
            return orderTexts(x.string(), y.string());
        } else if (a instanceof Seq x
                && b instanceof Seq y
                && x.kind() == y.kind()
                && x.kind().isStored()) {
            int at = firstDifference(x, y);
            Sandbox.enter();
            int order = at < 0
                    ? Integer.compare(x.items().size(), y.items().size())
                    : order(x.items().get(at), y.items().get(at));
            Sandbox.leave();
            return order;
        }
        throw Values.refuse(a, "cannot be compared with '" + Values.typeName(Undefined.require(b)) + "'");
    }

    /** By code point, which differs from Java's order for characters beyond U+FFFF. */
    private static int orderTexts(String a, String b) {
        int shared = Math.min(a.length(), b.length());
        Sandbox.scan(shared);
        for (int i = 0; i < shared; i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return Integer.compare(a.codePointAt(i), b.codePointAt(i));
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    private static int orderNumbers(Object a, Object b) {
        Int x = Int.from(a);
        Int y = Int.from(b);
        if (x != null && y != null) {
            return x.value().compareTo(y.value());
        } else if (isNan(a) || isNan(b)) {
            return UNORDERED;
        } else if (x != null) {
            return -orderNumbers(b, a);
        }
        Real real = (Real) a;
        if (y == null) {
            return Double.compare(real.value() + 0.0, ((Real) b).value() + 0.0); // adding turns -0.0 into 0.0
        }
        return Double.isInfinite(real.value())
                ? (int) Math.signum(real.value())
                : real.exact().compareTo(new BigDecimal(y.value()));
    }

    private static boolean contains(Object container, Object wanted) {
        if (container instanceof Text text) {
            return Strings.find(text.string(), Values.text(wanted).string(), 0, text.length()) >= 0;
        } else if (container instanceof Dict dict) {
            return dict.get(wanted) != null;
        }
        for (Object item : Values.iterate(container)) {
            if (equalInside(item, wanted)) {
                return true;
            }
        }
        return false;
    }
}
