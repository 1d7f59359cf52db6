package dev.lungo.text.template;

import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/** The methods of Python's {@code str}. */
final class StringMethods {
    /** All of Python's, because {@code value.name} is defined for each, even where calling it is not supported. */
    private static final Set<String> NAMES = Set.of(("capitalize casefold center count encode endswith expandtabs find "
                    + "format format_map index isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric "
                    + "isprintable isspace istitle isupper join ljust lower lstrip maketrans partition removeprefix "
                    + "removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip "
                    + "swapcase title translate upper zfill")
            .split(" ", -1));

    private StringMethods() {}

    static boolean exists(String name) {
        return NAMES.contains(name);
    }

    static Object call(Text text, String name, Arguments arguments) {
        Object result = switch (name) {
            case "strip", "lstrip", "rstrip" ->
                Strings.strip(
                        text, arguments.bind(name, 0, "chars").get(0), !name.equals("rstrip"), !name.equals("lstrip"));
            case "split", "rsplit" -> split(text, arguments.bind(name, 0, "sep", "maxsplit"), name.equals("rsplit"));
            case "splitlines" ->
                Seq.list(Strings.lines(text, arguments.bind(name, 0, "keepends").flag(0)));
            case "partition", "rpartition" ->
                partition(text, Values.text(arguments.only(name, "sep")), name.equals("rpartition"));
            case "startswith", "endswith" ->
                hasAffix(text, arguments.bind(name, 1, "affix", "start", "end"), name.equals("endswith"));
            case "removeprefix", "removesuffix" ->
                removeAffix(text, Values.text(arguments.only(name, "affix")), name.equals("removesuffix"));
            case "find", "rfind", "index", "rindex", "count" ->
                search(text, name, arguments.bind(name, 1, "sub", "start", "end"));
            case "replace" -> {
                Arguments bound = arguments.bind(name, 2, "old", "new", "count");
                yield Strings.replace(text, bound.text(0), inserted(text, bound.text(1)), bound.integer(2, -1));
            }
            case "join" ->
                Strings.join(
                        text,
                        Values.iterate(arguments.only(name, "iterable")),
                        item -> inserted(text, Values.text(item)));
            case "format" -> BraceFormat.format(text, arguments);
            case "format_map" -> BraceFormat.format(text, new Arguments(List.of(), Dict.of(name, arguments)));
            case "center", "ljust", "rjust" -> justify(text, name, arguments.bind(name, 1, "width", "fillchar"));
            case "zfill" -> zeroFill(text, Int.index(arguments.only(name, "width")));
            default -> {
                arguments.none(name);
                yield withoutArguments(text, name);
            }
        };
        return text.isMarkup() && result instanceof Text made ? made.withMarkup(true) : result;
    }

    /** Markup escapes what is put into it. */
    static Text inserted(Text host, Text guest) {
        return host.isMarkup() ? Strings.escape(guest) : guest;
    }

    private static Object withoutArguments(Text text, String name) {
        return switch (name) {
            case "lower" -> Casing.LOWER.apply(text);
            case "upper" -> Casing.UPPER.apply(text);
            case "casefold" -> Casing.FOLD.apply(text);
            case "swapcase" -> Casing.SWAP.apply(text);
            case "capitalize" -> Casing.CAPITALIZE.apply(text);
            case "title" -> Casing.TITLE.apply(text);
            case "isascii" -> all(text, c -> c < 0x80);
            case "isprintable" -> all(text, Printer::isPrintable);
            case "isspace" -> !text.isEmpty() && all(text, Strings::isSpace);
            case "isalpha" -> !text.isEmpty() && all(text, Character::isLetter);
            case "isdecimal" -> !text.isEmpty() && all(text, Character::isDigit);
            case "isdigit" -> !text.isEmpty() && all(text, StringMethods::isDigit);
            case "isnumeric" -> !text.isEmpty() && all(text, StringMethods::isNumeric);
            case "isalnum" -> !text.isEmpty() && all(text, StringMethods::isAlphanumeric);
            case "islower" -> hasCased(text) && all(text, c -> Character.isLowerCase(c) || !Casing.isCased(c));
            case "isupper" -> hasCased(text) && all(text, c -> Character.isUpperCase(c) || !Casing.isCased(c));
            case "istitle" -> hasCased(text) && Comparisons.equal(text, Casing.TITLE.apply(text));
            default -> throw TemplateException.failure("the string method '" + name + "' is not supported");
        };
    }

    private static boolean all(Text text, IntPredicate test) {
        Sandbox.spend(text.length());
        return text.string().codePoints().allMatch(test);
    }

    private static boolean hasCased(Text text) {
        return !all(text, c -> !Casing.isCased(c));
    }

    /** Includes raised and circled digits, but not fractions. */
    @SuppressWarnings("CharacterGetNumericValue") // its values for letters are ruled out by the type
    private static boolean isDigit(int c) {
        int value = Character.getNumericValue(c);
        return Character.isDigit(c) || (Character.getType(c) == Character.OTHER_NUMBER && value >= 0 && value <= 9);
    }

    private static boolean isNumeric(int c) {
        int type = Character.getType(c);
        return Character.isDigit(c) || type == Character.OTHER_NUMBER || type == Character.LETTER_NUMBER;
    }

    static boolean isAlphanumeric(int c) {
        return Character.isLetter(c) || isNumeric(c);
    }

    private static Seq split(Text text, Arguments arguments, boolean fromEnd) {
        int most = arguments.integer(1, -1);
        return Seq.list(
                arguments.isNone(0)
                        ? Strings.splitAtSpaces(text, most, fromEnd)
                        : Strings.split(text, arguments.text(0), most, fromEnd));
    }

    private static Seq partition(Text text, Text separator, boolean fromEnd) {
        List<Object> parts = Strings.split(text, separator, 1, fromEnd);
        if (parts.size() == 1) {
            Text empty = text.substring(0, 0);
            return fromEnd ? Seq.tuple(empty, empty, text) : Seq.tuple(text, empty, empty);
        }
        // The middle is cut from the text, not taken from the argument, so that it keeps the text's origin.
        int at = ((Text) parts.get(0)).length();
        return Seq.tuple(parts.get(0), text.substring(at, at + separator.length()), parts.get(1));
    }

    /** The offset of an optional start or end argument. A start beyond the text stays beyond it. */
    private static int bound(Text text, Arguments arguments, int position) {
        boolean isStart = position == 1;
        if (arguments.isNone(position)) {
            return isStart ? 0 : text.length();
        }
        int index = arguments.integer(position, 0);
        return isStart && index > text.codePoints()
                ? text.length() + 1
                : text.offsetOf(Members.clamp(index, text.codePoints(), 0));
    }

    private static boolean hasAffix(Text text, Arguments arguments, boolean atEnd) {
        int from = bound(text, arguments, 1);
        int to = bound(text, arguments, 2);
        Object wanted = arguments.get(0);
        for (Object choice :
                wanted instanceof Seq seq && seq.kind() == Seq.Kind.TUPLE ? seq.items() : List.of(wanted)) {
            String affix = Values.text(choice).string();
            Sandbox.scan(8L + affix.length());
            if (affix.length() <= to - from && text.string().startsWith(affix, atEnd ? to - affix.length() : from)) {
                return true;
            }
        }
        return false;
    }

    private static Text removeAffix(Text text, Text affix, boolean atEnd) {
        Sandbox.scan(affix.length());
        if (atEnd) {
            return text.string().endsWith(affix.string()) ? text.substring(0, text.length() - affix.length()) : text;
        }
        return text.string().startsWith(affix.string()) ? text.substring(affix.length(), text.length()) : text;
    }

    private static Int search(Text text, String name, Arguments arguments) {
        String chars = text.string();
        String needle = arguments.text(0).string();
        int from = bound(text, arguments, 1);
        int to = bound(text, arguments, 2);
        int at = name.startsWith("r")
                ? Strings.findLast(chars, needle, from, to)
                : Strings.find(chars, needle, from, to);
        if (name.equals("count")) {
            if (needle.isEmpty()) {
                return Int.of(at < 0 ? 0 : text.indexOf(to) - text.indexOf(from) + 1);
            }
            int count = 0;
            for (; at >= 0; at = Strings.find(chars, needle, at + needle.length(), to)) {
                Sandbox.spend(1);
                count++;
            }
            return Int.of(count);
        } else if (at < 0 && name.endsWith("index")) {
            throw TemplateException.failure("the substring given to " + name + " was not found");
        }
        return Int.of(at < 0 ? -1 : text.indexOf(at));
    }

    static Text justify(Text text, String name, Arguments arguments) {
        Text fill = Values.text(arguments.get(1, Text.of(" ")));
        if (fill.codePoints() != 1) {
            throw TemplateException.failure("the fill of " + name + " must be one character");
        }
        int width = Int.index(arguments.get(0, Int.of(80)));
        long margin = Math.max(0, (long) width - text.codePoints());
        long before = switch (name) {
            case "ljust" -> 0;
            case "rjust" -> margin;
            default -> margin / 2 + (margin & width & 1); // Python's rule for an odd margin
        };
        return Strings.pad(text, fill, before, margin - before);
    }

    private static Text zeroFill(Text text, int width) {
        int sign = text.string().startsWith("-") || text.string().startsWith("+") ? 1 : 0;
        return new TextBuilder()
                .append(text, 0, sign)
                .repeat(Text.of("0"), (long) width - text.codePoints())
                .append(text, sign, text.length())
                .build();
    }
}
