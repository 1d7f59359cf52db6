package dev.lungo.text.template;

import java.util.List;

/** Jinja's filters on single values. */
final class Filters {
    private Filters() {}

    static Object apply(String name, Object value, Arguments arguments) {
        return switch (name) {
            case "tojson" -> JsonWriter.write(value, arguments);
            case "default", "d" -> {
                Arguments bound = arguments.bind(name, 0, "default_value", "boolean");
                yield value instanceof Undefined || (bound.flag(1) && !Values.isTrue(value))
                        ? bound.get(0, Text.EMPTY)
                        : value;
            }
            case "trim" ->
                Strings.strip(
                        Printer.str(value), arguments.bind(name, 0, "chars").get(0), true, true);
            case "replace" -> {
                Arguments bound = arguments.bind(name, 2, "old", "new", "count");
                yield Strings.replace(
                        Printer.str(value).withMarkup(false),
                        Printer.str(bound.get(0)),
                        Printer.str(bound.get(1)),
                        bound.integer(2, -1));
            }
            case "format" -> format(Printer.str(value), arguments);
            case "indent" -> indent(Values.text(value), arguments.bind(name, 0, "width", "first", "blank"));
            case "center" -> StringMethods.justify(Printer.str(value), name, arguments.bind(name, 0, "width"));
            case "truncate" -> truncate(value, arguments.bind(name, 0, "length", "killwords", "end", "leeway"));
            case "int" -> Numbers.toInt(value, arguments.bind(name, 0, "default", "base"));
            case "float" -> Numbers.toReal(value, arguments.bind(name, 0, "default"));
            case "round" -> Numbers.round(value, arguments.bind(name, 0, "precision", "method"));
            case "attr" -> {
                String attribute = Values.text(arguments.only(name, "name")).string();
                Sandbox.scan(attribute.length());
                Object found = Members.attribute(value, attribute);
                yield found == null ? Undefined.member(value, attribute) : found;
            }
            case "map",
                    "select",
                    "reject",
                    "selectattr",
                    "rejectattr",
                    "join",
                    "sort",
                    "dictsort",
                    "unique",
                    "min",
                    "max",
                    "sum",
                    "batch" -> SequenceFilters.apply(name, value, arguments);
            default -> {
                Object result = withoutArguments(name, value);
                arguments.none(name);
                yield result;
            }
        };
    }

    private static Object withoutArguments(String name, Object value) {
        return switch (name) {
            case "length", "count" -> Int.of(Values.length(value));
            case "string" -> Printer.str(value);
            case "safe" -> Printer.str(value).withMarkup(true);
            case "escape", "e" -> Strings.escape(Printer.str(value));
            case "forceescape" -> Strings.escape(Printer.str(value).withMarkup(false));
            case "lower" -> Casing.LOWER.apply(Printer.str(value));
            case "upper" -> Casing.UPPER.apply(Printer.str(value));
            case "capitalize" -> Casing.CAPITALIZE.apply(Printer.str(value));
            case "title" -> Casing.TITLE_WORDS.apply(Printer.str(value).withMarkup(false));
            case "wordcount" -> wordCount(Printer.str(value));
            case "abs" ->
                value instanceof Real real
                        ? new Real(Math.abs(real.value()), real.literal())
                        : Arithmetic.sign(Comparisons.holds("<", value, Int.of(0)), value);
            case "list" -> Seq.list(Values.toList(value));
            case "items" -> SequenceFilters.items(value);
            case "first" -> SequenceFilters.first(value);
            case "last" -> SequenceFilters.last(value);
            case "reverse" -> SequenceFilters.reverse(value);
            default ->
                throw TemplateException.failure("the filter " + TemplateException.quote(name) + " is not supported");
        };
    }

    private static Text format(Text format, Arguments arguments) {
        if (arguments.named().size() == 0) {
            return PercentFormat.format(format, new Seq(Seq.Kind.TUPLE, arguments.positional()));
        } else if (!arguments.positional().isEmpty()) {
            throw TemplateException.failure("format takes positional or keyword arguments, but not both");
        }
        return PercentFormat.format(format, arguments.named());
    }

    private static Text indent(Text text, Arguments arguments) {
        Text indent = arguments.get(0) instanceof Text given ? given : Strings.spaces(arguments.integer(0, 4));
        TextBuilder out = new TextBuilder().append(arguments.flag(1) ? indent : Text.EMPTY);
        Text whole = text.concat(Text.of("\n"));
        List<Object> lines = Strings.lines(whole, false);
        int at = 0;
        for (int i = 0; i < lines.size(); i++) {
            Text line = (Text) lines.get(i);
            if (i > 0) {
                out.append("\n", whole.isLiteral(at))
                        .append(line.isEmpty() && !arguments.flag(2) ? Text.EMPTY : indent);
                at += whole.string().startsWith("\r\n", at) ? 2 : 1;
            }
            out.append(line);
            at += line.length();
        }
        return out.build().withMarkup(text.isMarkup());
    }

    private static Object truncate(Object value, Arguments arguments) {
        int length = arguments.integer(0, 255);
        int leeway = arguments.integer(3, 5);
        Text end = Values.text(arguments.get(2, Text.of("...")));
        if (length < end.codePoints() || leeway < 0) {
            throw TemplateException.failure("truncate needs a length that holds its ending, and a leeway of 0 or more");
        } else if (Values.length(value) <= (long) length + leeway) {
            return value;
        }
        Text text = Values.text(value);
        Text kept = text.substring(0, text.offsetOf(length - end.codePoints()));
        return Arithmetic.apply(
                "+",
                arguments.flag(1)
                        ? kept
                        : Strings.split(kept, Text.of(" "), 1, true).get(0),
                end);
    }

    private static Int wordCount(Text text) {
        Sandbox.spend(text.length());
        String chars = text.string();
        int words = 0;
        boolean inWord = false;
        for (int at = 0; at < chars.length(); at = chars.offsetByCodePoints(at, 1)) {
            boolean letter = chars.charAt(at) == '_' || StringMethods.isAlphanumeric(chars.codePointAt(at));
            words += letter && !inWord ? 1 : 0;
            inWord = letter;
        }
        return Int.of(words);
    }
}
