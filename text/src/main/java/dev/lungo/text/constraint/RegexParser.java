package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a pattern's text. */
final class RegexParser {
    static final int MAX_LENGTH = 100_000;

    private static final int MAX_DEPTH = 100;
    /** Finding a property's characters takes some 20 ms. */
    private static final int MAX_PROPERTIES = 16;

    private static final Pattern COUNT = Pattern.compile("\\{(\\d+)(,(\\d*))?}");
    private static final Pattern GROUP_PREFIX = Pattern.compile("\\?(:|P?<\\w+>)");
    private static final Pattern PROPERTY = Pattern.compile("\\{([\\w=]{1,60})}");
    private static final Pattern HEX = Pattern.compile(
            "x(\\p{XDigit}{2})|u([dD][89abAB]\\p{XDigit}{2})\\\\u([dD][c-fC-F]\\p{XDigit}{2})|u(\\p{XDigit}{4})|u\\{(\\p{XDigit}{1,6})}");

    private static final CharSet DIGIT = CharSet.range('0', '9');
    private static final CharSet WORD =
            CharSet.union(List.of(DIGIT, CharSet.range('a', 'z'), CharSet.range('A', 'Z'), CharSet.of("_")));
    private static final CharSet SPACE = CharSet.union(List.of(
            CharSet.of(" \t\n\u000b\f\r\u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"),
            CharSet.range(0x2000, 0x200a)));
    private static final CharSet IN_LINE = CharSet.of("\n\r\u2028\u2029").complement();
    private static final Map<String, CharSet> KNOWN_PROPERTIES = new ConcurrentHashMap<>();

    private final String text;
    private final Set<String> properties = new HashSet<>();
    private int at;

    private RegexParser(String text) {
        this.text = text;
    }

    static Regex.Node parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("A pattern may have up to %,d characters.".formatted(MAX_LENGTH));
        }
        RegexParser parser = new RegexParser(text);
        Regex.Node node = parser.choice(0);
        if (parser.at < text.length()) {
            throw parser.broken("a ) that closes nothing");
        }
        return node;
    }

    private Regex.Node choice(int depth) {
        if (depth > MAX_DEPTH) {
            throw broken("groups nested more than " + MAX_DEPTH + " deep");
        }
        List<Regex.Node> options = new ArrayList<>();
        do {
            List<Regex.Node> items = new ArrayList<>();
            while (at < text.length() && !sees("|") && !sees(")")) {
                items.add(counted(atom(depth)));
            }
            options.add(new Regex.Series(items));
        } while (take("|"));
        return new Regex.Choice(options);
    }

    private Regex.Node atom(int depth) {
        if (take("(")) {
            if (take(GROUP_PREFIX) == null && sees("?")) {
                throw broken("a look-around or a flag, which is not supported");
            }
            Regex.Node inner = choice(depth + 1);
            if (!take(")")) {
                throw broken("a ( that is never closed");
            }
            return inner;
        } else if (sees("^") || sees("$")) {
            return new Regex.Anchor(next() == '^');
        } else if (sees("*") || sees("+") || sees("?") || take(COUNT) != null) {
            throw broken("a repeat with nothing before it");
        } else if (take("[")) {
            return new Regex.Characters(bracketed());
        }
        CharSet named = take(".") ? IN_LINE : namedSet();
        return new Regex.Characters(named != null ? named : single(character(false)));
    }

    private Regex.Node counted(Regex.Node body) {
        int least;
        int most;
        Matcher count = take(COUNT);
        if (count != null) {
            least = number(count.group(1));
            most = count.group(2) == null ? least : count.group(3).isEmpty() ? Term.MANY : number(count.group(3));
            if (least > most) {
                throw broken("a repeat whose counts are out of order");
            }
        } else if (sees("*") || sees("+") || sees("?")) {
            int sign = next();
            least = sign == '+' ? 1 : 0;
            most = sign == '?' ? 1 : Term.MANY;
        } else {
            return body;
        }
        // A lazy repeat matches the same texts.
        take("?");
        return new Regex.Repeated(body, least, most);
    }

    private CharSet bracketed() {
        boolean negated = take("^");
        Set<CharSet> members = new LinkedHashSet<>();
        while (!take("]")) {
            if (at == text.length()) {
                throw broken("a [ that is never closed");
            }
            CharSet named = namedSet();
            members.add(named != null ? named : range());
        }
        CharSet set = CharSet.union(List.copyOf(members));
        return negated ? set.complement() : set;
    }

    private CharSet range() {
        int first = character(true);
        if (sees("-]") || at + 1 == text.length() || !take("-")) {
            return single(first);
        }
        int last = character(true);
        if (first > last) {
            throw broken("a range whose ends are out of order");
        }
        return CharSet.range(first, last);
    }

    private @Nullable CharSet namedSet() {
        if (!sees("\\") || at + 1 == text.length() || "dDwWsSpP".indexOf(text.charAt(at + 1)) < 0) {
            return null;
        }
        at++;
        int letter = next();
        CharSet set = switch (Character.toLowerCase(letter)) {
            case 'd' -> DIGIT;
            case 'w' -> WORD;
            case 's' -> SPACE;
            default -> property();
        };
        return Character.isUpperCase(letter) ? set.complement() : set;
    }

    private CharSet property() {
        Matcher braces = take(PROPERTY);
        if (braces == null) {
            throw broken("a \\p without a name in braces");
        }
        String name = braces.group(1);
        if (properties.add(name) && properties.size() > MAX_PROPERTIES) {
            throw broken("more than " + MAX_PROPERTIES + " Unicode properties");
        }
        try {
            // Java knows short categories and assignments as they are, and other names behind "Is".
            Matcher one = Pattern.compile("\\p{" + (name.length() <= 2 || name.contains("=") ? "" : "Is") + name + "}")
                    .matcher("");
            return KNOWN_PROPERTIES.computeIfAbsent(
                    name.toLowerCase(Locale.ROOT),
                    _ -> CharSet.matching(c -> one.reset(Character.toString(c)).matches()));
        } catch (PatternSyntaxException e) {
            throw broken("the unknown property " + name);
        }
    }

    private int character(boolean inBrackets) {
        if (!take("\\")) {
            return next();
        } else if (at == text.length()) {
            throw broken("a \\ with nothing after it");
        }
        Matcher hex = take(HEX);
        if (hex != null) {
            return codePoint(hex);
        }
        int c = next();
        int control = (inBrackets ? "tnvfr0b" : "tnvfr0").indexOf(c);
        if (control >= 0) {
            return "\t\n\u000b\f\r\0\b".charAt(control);
        } else if (c < Alphabet.ASCII && Character.isLetterOrDigit(c)) {
            throw broken("\\" + (char) c + ", which is not supported");
        }
        return c;
    }

    private int codePoint(Matcher hex) {
        int[] values = IntStream.rangeClosed(1, hex.groupCount())
                .filter(group -> hex.group(group) != null)
                .map(group -> Integer.parseInt(hex.group(group), 16))
                .toArray();
        if (values[0] > Character.MAX_CODE_POINT) {
            throw broken("a code point beyond Unicode");
        }
        return values.length == 1 ? values[0] : Character.toCodePoint((char) values[0], (char) values[1]);
    }

    private int number(String digits) {
        if (digits.length() > 9) {
            throw broken("a count of more than nine digits");
        }
        return Integer.parseInt(digits);
    }

    private static CharSet single(int c) {
        return CharSet.range(c, c);
    }

    private int next() {
        int c = text.codePointAt(at);
        at += Character.charCount(c);
        return c;
    }

    private boolean sees(String expected) {
        return text.startsWith(expected, at);
    }

    private boolean take(String expected) {
        boolean seen = sees(expected);
        at += seen ? expected.length() : 0;
        return seen;
    }

    private @Nullable Matcher take(Pattern expected) {
        Matcher matcher = expected.matcher(text).region(at, text.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        at = matcher.end();
        return matcher;
    }

    private IllegalArgumentException broken(String what) {
        return new IllegalArgumentException("The pattern has %s, near character %d.".formatted(what, Math.max(1, at)));
    }
}
