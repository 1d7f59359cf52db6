package dev.lungo.text.template;

import java.util.HexFormat;

/** Reads a quoted string with Python's escapes. */
final class StringLiterals {
    private static final String ESCAPES = "\\'\"abfnrtv";
    private static final String MEANINGS = "\\'\"\007\b\f\n\r\t\013";

    private StringLiterals() {}

    static String read(Cursor in, int line) {
        char quote = in.text.charAt(in.at++);
        StringBuilder out = new StringBuilder();
        while (!in.atEnd()) {
            char c = in.text.charAt(in.at++);
            if (c == quote) {
                return out.toString();
            } else if (c != '\\') {
                out.append(c);
            } else if (!in.atEnd()) {
                escape(in, out, line);
            }
        }
        throw TemplateException.syntax(line, "a string is never closed");
    }

    private static void escape(Cursor in, StringBuilder out, int line) {
        int c = in.text.codePointAt(in.at);
        in.at += Character.charCount(c);
        if (ESCAPES.indexOf(c) >= 0) {
            out.append(MEANINGS.charAt(ESCAPES.indexOf(c)));
        } else if (c == 'x' || c == 'u' || c == 'U') {
            out.appendCodePoint(hexadecimal(in, c == 'x' ? 2 : c == 'u' ? 4 : 8, line));
        } else if (c >= '0' && c <= '7') {
            int value = c - '0';
            for (int i = 0; i < 2 && in.peek() >= '0' && in.peek() <= '7'; i++) {
                value = value * 8 + in.text.charAt(in.at++) - '0';
            }
            out.append((char) value);
        } else if (c == 'N') {
            out.appendCodePoint(named(in, line));
        } else if (c >= 0x80) {
            // Jinja first spells such a character as an escape, whose backslash this one then cancels.
            out.append(Printer.numericEscape(c));
        } else if (c != '\n') {
            out.append('\\').append((char) c);
        }
    }

    private static int hexadecimal(Cursor in, int digits, int line) {
        int value = 0;
        for (int i = 0; i < digits; i++) {
            if (!HexFormat.isHexDigit(in.peek()) || value > Character.MAX_CODE_POINT >> 4) {
                throw TemplateException.syntax(line, "a string has an escape that names no character");
            }
            value = value * 16 + HexFormat.fromHexDigit(in.text.charAt(in.at++));
        }
        return value;
    }

    private static int named(Cursor in, int line) {
        String name = in.take("{") ? in.takeWhile(c -> c != '}') : "";
        try {
            return Character.codePointOf(in.take("}") ? name : "");
        } catch (IllegalArgumentException e) {
            throw TemplateException.syntax(line, "a string has an escape that names no character");
        }
    }
}
