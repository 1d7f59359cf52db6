package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Python's searching, splitting and joining of strings. Every character keeps its origin. */
final class Strings {
    interface Translation {
        /** Null keeps the character. */
        @Nullable
        String of(int codePoint);
    }

    /** The JDK searches for this much of a needle; the rest is compared under the step limit. */
    private static final int PROBE_CHARS = 8;

    private Strings() {}

    static boolean isSpace(int c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0x85;
    }

    static Text spaces(int count) {
        return new TextBuilder().repeat(Text.of(" "), count).build();
    }

    /** The offset of the first match that lies within {@code [from, to)}, or -1. */
    static int find(String text, String needle, int from, int to) {
        String probe = needle.substring(0, Math.min(needle.length(), PROBE_CHARS));
        for (int at = from; at <= to - needle.length(); at++) {
            int hit = text.indexOf(probe, at, to - needle.length() + probe.length());
            Sandbox.scan((hit < 0 ? to : hit) - at + (long) needle.length());
            if (hit < 0 || text.startsWith(needle, hit)) {
                return hit;
            }
            at = hit;
        }
        return -1;
    }

    static int findLast(String text, String needle, int from, int to) {
        for (int at = to - needle.length(); at >= from; at--) {
            Sandbox.spend(1L + needle.length() / PROBE_CHARS);
            if (text.startsWith(needle, at)) {
                return at;
            }
        }
        return -1;
    }

    /** @param characters what to strip, or None for white space */
    static Text strip(Text text, Object characters, boolean left, boolean right) {
        String set = characters instanceof None ? null : Values.text(characters).string();
        String chars = text.string();
        int from = 0;
        int to = chars.length();
        while (left && from < to && strips(set, chars.codePointAt(from))) {
            from += Character.charCount(chars.codePointAt(from));
        }
        while (right && from < to && strips(set, chars.codePointBefore(to))) {
            to -= Character.charCount(chars.codePointBefore(to));
        }
        return text.substring(from, to);
    }

    private static boolean strips(@Nullable String set, int c) {
        Sandbox.spend(set == null ? 1 : 1 + set.length() / 8);
        return set == null ? isSpace(c) : set.indexOf(c) >= 0;
    }

    /** @param most the most cuts to make, or negative for all */
    static List<Object> split(Text text, Text separator, int most, boolean fromEnd) {
        if (separator.isEmpty()) {
            throw TemplateException.failure("a separator must not be empty");
        }
        List<Object> parts = new ArrayList<>();
        int from = 0;
        int to = text.length();
        while (parts.size() != most) {
            int at = fromEnd
                    ? findLast(text.string(), separator.string(), from, to)
                    : find(text.string(), separator.string(), from, to);
            if (at < 0) {
                break;
            } else if (fromEnd) {
                addPart(parts, text, at + separator.length(), to);
                to = at;
            } else {
                addPart(parts, text, from, at);
                from = at + separator.length();
            }
        }
        addPart(parts, text, from, to);
        return fromEnd ? reversed(parts) : parts;
    }

    static List<Object> splitAtSpaces(Text text, int most, boolean fromEnd) {
        String chars = text.string();
        int length = chars.length();
        Sandbox.spend(length);
        IntPredicate spaceAt = i -> isSpace(chars.charAt(fromEnd ? length - 1 - i : i));
        List<Object> parts = new ArrayList<>();
        int at = 0;
        while (at < length) {
            if (spaceAt.test(at)) {
                at++;
                continue;
            }
            int start = at;
            while (at < length && (parts.size() == most || !spaceAt.test(at))) {
                at++;
            }
            addPart(parts, text, fromEnd ? length - at : start, fromEnd ? length - start : at);
        }
        return fromEnd ? reversed(parts) : parts;
    }

    private static List<Object> reversed(List<Object> parts) {
        Collections.reverse(parts);
        return parts;
    }

    static List<Object> lines(Text text, boolean keepEnds) {
        String chars = text.string();
        Sandbox.scan(chars.length());
        List<Object> lines = new ArrayList<>();
        int start = 0;
        for (int at = 0; at < chars.length(); at++) {
            char c = chars.charAt(at);
            if (at >= start
                    && ((c >= '\n' && c <= '\r')
                            || (c >= 0x1c && c <= 0x1e)
                            || c == 0x85
                            || c == 0x2028
                            || c == 0x2029)) {
                int end = at + (chars.startsWith("\r\n", at) ? 2 : 1);
                addPart(lines, text, start, keepEnds ? end : at);
                start = end;
            }
        }
        if (start < chars.length()) {
            addPart(lines, text, start, chars.length());
        }
        return lines;
    }

    private static void addPart(List<Object> parts, Text text, int from, int to) {
        Sandbox.allocateSlots(1);
        parts.add(text.substring(from, to));
    }

    static Text replace(Text text, Text old, Text replacement, int most) {
        String chars = text.string();
        TextBuilder out = new TextBuilder();
        int copied = 0;
        int from = 0;
        int done = 0;
        for (; done != most; done++) {
            int at = find(chars, old.string(), from, chars.length());
            if (at < 0) {
                break;
            }
            out.append(text, copied, at).append(replacement);
            copied = at + old.length();
            // The empty string matches once before each code point, and once at the end.
            from = !old.isEmpty()
                    ? copied
                    : at + (at < chars.length() ? Character.charCount(chars.codePointAt(at)) : 1);
        }
        return done == 0 ? text : out.append(text, copied, chars.length()).build();
    }

    static Text join(Text separator, Iterable<Object> items, UnaryOperator<Object> toText) {
        TextBuilder out = new TextBuilder();
        Text before = Text.EMPTY;
        for (Object item : items) {
            out.append(before).append(Values.text(toText.apply(item)));
            before = separator;
        }
        return out.build();
    }

    static Text pad(Text text, Text fill, long before, long after) {
        return new TextBuilder()
                .repeat(fill, before)
                .append(text)
                .repeat(fill, after)
                .build();
    }

    /** Replaces single characters. A replacement is literal if the character was. */
    static void translate(Text text, TextBuilder out, Translation translation) {
        String chars = text.string();
        Sandbox.scan(chars.length());
        int copied = 0;
        int at = 0;
        while (at < chars.length()) {
            int c = chars.codePointAt(at);
            int next = at + Character.charCount(c);
            String replacement = translation.of(c);
            if (replacement != null) {
                out.append(text, copied, at).append(replacement, text.isLiteral(at) || text.isLiteral(next - 1));
                copied = next;
            }
            at = next;
        }
        out.append(text, copied, chars.length());
    }

    /** HTML-escapes a text that is not yet markup. */
    static Text escape(Text text) {
        if (text.isMarkup()) {
            return text;
        }
        TextBuilder out = new TextBuilder();
        translate(text, out, c -> switch (c) {
            case '&' -> "&amp;";
            case '<' -> "&lt;";
            case '>' -> "&gt;";
            case '"' -> "&#34;";
            case '\'' -> "&#39;";
            default -> null;
        });
        return out.build().withMarkup(true);
    }
}
