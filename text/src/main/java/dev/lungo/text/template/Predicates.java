package dev.lungo.text.template;

/** Jinja's tests, as in {@code value is defined}. */
final class Predicates {
    private Predicates() {}

    static boolean holds(String name, Object value, Arguments arguments) {
        String operator = switch (name) {
            case "eq", "equalto", "==" -> "==";
            case "ne", "!=" -> "!=";
            case "lt", "lessthan", "<" -> "<";
            case "le", "<=" -> "<=";
            case "gt", "greaterthan", ">" -> ">";
            case "ge", ">=" -> ">=";
            case "in" -> "in";
            default -> null;
        };
        if (operator != null) {
            return Comparisons.holds(operator, value, arguments.only(name, "seq"));
        } else if (name.equals("divisibleby")) {
            return leaves(value, arguments.only(name, "num"), 0);
        } else if (name.equals("sameas")) {
            return isSame(value, arguments.only(name, "other"));
        }
        boolean result = withoutArguments(name, value);
        arguments.none(name);
        return result;
    }

    private static boolean withoutArguments(String name, Object value) {
        return switch (name) {
            case "defined" -> !(value instanceof Undefined);
            case "undefined" -> value instanceof Undefined;
            case "none" -> value instanceof None;
            case "boolean" -> value instanceof Boolean;
            case "true" -> value instanceof Boolean flag && flag;
            case "false" -> value instanceof Boolean flag && !flag;
            case "integer" -> value instanceof Int;
            case "float" -> value instanceof Real;
            case "number" -> Comparisons.isNumber(value);
            case "string" -> value instanceof Text;
            case "mapping" -> value instanceof Dict;
            case "iterable" -> Values.isIterable(value);
            case "sequence" ->
                value instanceof Seq seq
                        ? seq.kind().isIndexed()
                        : Values.isIterable(value) && !(value instanceof Generator);
            case "callable" -> value instanceof Callable || value instanceof Undefined;
            case "escaped" -> value instanceof Text text && text.isMarkup();
            case "odd" -> leaves(value, Int.of(2), 1);
            case "even" -> leaves(value, Int.of(2), 0);
            case "lower", "upper" -> Values.isTrue(StringMethods.call(Printer.str(value), "is" + name, Arguments.NONE));
            default ->
                throw TemplateException.failure("the test " + TemplateException.quote(name) + " is not supported");
        };
    }

    private static boolean leaves(Object value, Object divisor, int remainder) {
        return Comparisons.equal(Arithmetic.apply("%", value, divisor), Int.of(remainder));
    }

    /** Python shares equal booleans, small integers and constant strings. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(Object a, Object b) {
        boolean shared = a instanceof Boolean || a instanceof Int || a instanceof Text;
        return shared ? a.getClass() == b.getClass() && Comparisons.equal(a, b) : a == b;
    }
}
