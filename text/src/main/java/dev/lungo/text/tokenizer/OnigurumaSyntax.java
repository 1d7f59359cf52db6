package dev.lungo.text.tokenizer;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Translates the Oniguruma patterns of {@code tokenizer.json} for {@code java.util.regex}, refusing whatever the two
 * might read differently. Groups must consume text, so that counting the characters read bounds all backtracking.
 */
final class OnigurumaSyntax {
    private static final int MAX_LENGTH = 4096;
    private static final int MAX_DEPTH = 16;
    private static final Pattern COUNTS = Pattern.compile("\\{(\\d{1,5})?(,)?(\\d{1,5})?}");

    private final String source;
    private final StringBuilder out = new StringBuilder();
    private int at;
    private int depth;
    private boolean ignoringCase;

    private OnigurumaSyntax(String source) {
        this.source = source;
    }

    static Pattern compile(String source) {
        OnigurumaSyntax syntax = new OnigurumaSyntax(source);
        if (source.length() > MAX_LENGTH) {
            throw syntax.refusal("more than " + MAX_LENGTH + " characters");
        }
        syntax.alternatives();
        if (syntax.at < source.length()) {
            throw syntax.refusal("an unmatched )");
        }
        try {
            return Pattern.compile(
                    syntax.out.toString(), Pattern.UNICODE_CHARACTER_CLASS | Pattern.MULTILINE | Pattern.UNIX_LINES);
        } catch (PatternSyntaxException e) {
            throw syntax.refusal("a fault (" + e.getDescription() + ")");
        }
    }

    /** Returns whether every match consumes text, as do the methods below. */
    private boolean alternatives() {
        boolean allConsume = true;
        do {
            boolean consumes = false;
            while (at < source.length() && !sees("|") && !sees(")")) {
                consumes |= repeat(atom());
            }
            allConsume &= consumes;
        } while (copy("|"));
        return allConsume;
    }

    private boolean atom() {
        if (copy("^") || copy("$") || copy("\\A") || copy("\\z") || copy("\\Z")) {
            return false;
        }
        if (sees("(")) {
            return group();
        }
        if (sees("*") || sees("+") || sees("?") || sees("{")) {
            throw refusal("a misplaced " + source.charAt(at));
        }
        if (sees("[")) {
            characterClass();
        } else if (!copy(".") && !namedClass()) {
            String forms = caseForms(literal());
            out.append(ignoringCase ? "[" + forms + "]" : forms);
        }
        return true;
    }

    private boolean repeat(boolean atomConsumes) {
        boolean optional;
        if (sees("{")) {
            Matcher counts = COUNTS.matcher(source).region(at, source.length());
            if (!counts.lookingAt() || (counts.group(1) == null && counts.group(3) == null)) {
                throw refusal("a { that starts no count");
            }
            optional = counts.group(1) == null || Integer.parseInt(counts.group(1)) == 0;
            out.append(counts.group(1) == null ? "{0" : "{").append(source, at + 1, counts.end());
            at = counts.end();
            // After a count, Oniguruma reads + (and ? after an exact count) as a second repeat; atom() refuses those.
            if (counts.group(2) != null) {
                copy("?");
            }
        } else {
            optional = sees("*") || sees("?");
            if (!copy("*") && !copy("?") && !copy("+")) {
                return atomConsumes;
            }
            if (!copy("?")) {
                copy("+");
            }
        }
        if (!atomConsumes) {
            throw refusal("a repeat of something that matches no text");
        }
        return !optional;
    }

    private boolean group() {
        enter();
        boolean outerIgnoresCase = ignoringCase;
        boolean looksAround = copy("(?=") || copy("(?!") || copy("(?<=") || copy("(?<!");
        if (!looksAround && !copy("(?>")) {
            if (skip("(?i:")) {
                ignoringCase = true;
            } else if (!skip("(?:")) {
                if (sees("(?")) {
                    throw refusal("the group " + source.substring(at, Math.min(at + 4, source.length())));
                }
                at++;
            }
            out.append("(?:");
        }
        boolean consumes = alternatives();
        if (!copy(")")) {
            throw refusal("an unclosed (");
        }
        if (!consumes && !looksAround) {
            throw refusal("a group that can match no text");
        }
        ignoringCase = outerIgnoresCase;
        depth--;
        return !looksAround;
    }

    private void characterClass() {
        enter();
        if (sees("[:")) {
            throw refusal("a POSIX class");
        }
        copy("[");
        copy("^");
        do {
            if (sees("[")) {
                characterClass();
            } else if (!copy("&&") && !namedClass()) {
                out.append(caseForms(literal()));
                if (!sees("-]") && copy("-")) {
                    if (ignoringCase) {
                        throw refusal("a range that ignores case");
                    }
                    out.append(escaped(literal()));
                }
            }
        } while (!copy("]"));
        depth--;
    }

    private boolean namedClass() {
        // Not \w, nor \b with it: the two engines disagree on characters such as ².
        if (copy("\\s") || copy("\\S") || copy("\\d") || copy("\\D")) {
            return true;
        }
        if (!copy("\\p{") && !copy("\\P{")) {
            return false;
        }
        if (ignoringCase) {
            throw refusal("a property that ignores case");
        }
        // Naming the kind keeps out Java's own classes, such as Punct, which mean something else.
        String name = until('}');
        out.append(name.length() <= 2 && !name.equals("Yi") ? "gc=" : "sc=")
                .append(name)
                .append('}');
        return true;
    }

    private int literal() {
        int c = next();
        if (c != '\\') {
            return c;
        }
        c = next();
        return switch (c) {
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'f' -> '\f';
            case 'v' -> 0x0B;
            case 'u' -> hex(take(4), Character.MAX_VALUE);
            // Without braces, a value above 0x7F is one byte of a character's UTF-8.
            case 'x' -> skip("{") ? hex(until('}'), Character.MAX_CODE_POINT) : hex(take(2), 0x7F);
            default -> {
                if (c < 0x80 && Character.isLetterOrDigit(c)) {
                    throw refusal("the escape \\" + (char) c);
                }
                yield c;
            }
        };
    }

    /** Spelled out because Java's case folding is not Unicode's: it takes the dotless i for an i. */
    private String caseForms(int c) {
        int lower = Character.toLowerCase(c);
        int upper = Character.toUpperCase(c);
        if (!ignoringCase || lower == upper) {
            return escaped(c);
        }
        if (c >= 0x80) {
            throw refusal("a letter beyond ASCII that ignores case");
        }
        String longSOrKelvin = lower == 's' ? escaped(0x17F) : lower == 'k' ? escaped(0x212A) : "";
        return escaped(lower) + escaped(upper) + longSOrKelvin;
    }

    private static String escaped(int codePoint) {
        return "\\x{" + Integer.toHexString(codePoint) + "}";
    }

    private int hex(String digits, int highest) {
        if (!digits.matches("[0-9a-fA-F]{1,6}") || Integer.parseInt(digits, 16) > highest) {
            throw refusal("the character code " + Section.quote(digits));
        }
        return Integer.parseInt(digits, 16);
    }

    private void enter() {
        if (++depth > MAX_DEPTH) {
            throw refusal("more than " + MAX_DEPTH + " levels of nesting");
        }
    }

    private int next() {
        if (at >= source.length()) {
            throw refusal("an early end");
        }
        int c = source.codePointAt(at);
        at += Character.charCount(c);
        return c;
    }

    private String take(int count) {
        int start = at;
        for (int i = 0; i < count; i++) {
            next();
        }
        return source.substring(start, at);
    }

    private String until(char end) {
        StringBuilder text = new StringBuilder();
        for (int c = next(); c != end; c = next()) {
            text.appendCodePoint(c);
        }
        return text.toString();
    }

    private boolean sees(String text) {
        return source.startsWith(text, at);
    }

    private boolean skip(String text) {
        boolean seen = sees(text);
        if (seen) {
            at += text.length();
        }
        return seen;
    }

    private boolean copy(String text) {
        boolean seen = skip(text);
        if (seen) {
            out.append(text);
        }
        return seen;
    }

    private IllegalArgumentException refusal(String what) {
        return new IllegalArgumentException(
                "The pattern %s has %s, which Lungo does not support.".formatted(Section.quote(source), what));
    }
}
