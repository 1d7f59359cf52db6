package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.List;

/** Cuts a template into tokens, and controls white space as {@code trim_blocks} and {@code lstrip_blocks} do. */
final class Lexer {
    private static final int MAX_WORD_CHARS = 1_000;
    private static final List<String> TWO_CHAR_OPERATORS = List.of("//", "**", "==", "!=", "<=", ">=");

    private final List<Token> tokens = new ArrayList<>();
    private final String source;
    private final Cursor in;
    private int line = 1;
    private int linesCountedTo;

    Lexer(String text) {
        String unix = text.replace("\r\n", "\n").replace('\r', '\n');
        source = unix.endsWith("\n") ? unix.substring(0, unix.length() - 1) : unix;
        in = new Cursor(source);
    }

    List<Token> tokens() {
        while (!in.atEnd()) {
            int start = in.at;
            while (!in.atEnd() && !(in.peek() == '{' && "{%#".indexOf(in.peek(1)) >= 0)) {
                in.at++;
            }
            data(start);
            if (in.atEnd()) {
                break;
            }
            int open = in.at;
            if (takeBareTag("raw", false)) {
                raw(open);
            } else if (in.take("{#")) {
                comment(open);
            } else {
                tag();
            }
        }
        add(Token.Kind.END, "", source.length());
        return tokens;
    }

    /** Adds the text from {@code start} up to the tag, or the end, at the cursor. */
    private void data(int start) {
        int end = in.at;
        if (in.peek(2) == '-') {
            while (end > start && Strings.isSpace(source.charAt(end - 1))) {
                end--;
            }
        } else if (!in.atEnd() && in.peek(1) != '{' && in.peek(2) != '+') {
            int indent = end;
            while (indent > start && source.charAt(indent - 1) != '\n' && Strings.isSpace(source.charAt(indent - 1))) {
                indent--;
            }
            end = indent == 0 || source.charAt(indent - 1) == '\n' ? indent : end;
        }
        if (end > start) {
            add(Token.Kind.DATA, source.substring(start, end), start);
        }
    }

    /** Takes a block tag that holds only {@code word}, or else does not move. */
    private boolean takeBareTag(String word, boolean trimsNewline) {
        int start = in.at;
        if (in.take("{%")) {
            in.takeAny("+-");
            in.skipSpaces();
            if (in.take(word)) {
                in.skipSpaces();
                if (takeEnd("%}", trimsNewline)) {
                    return true;
                }
            }
        }
        in.at = start;
        return false;
    }

    private boolean takeEnd(String end, boolean trimsNewline) {
        char sign = in.peek();
        if ((sign == '-' || (sign == '+' && trimsNewline)) && source.startsWith(end, in.at + 1)) {
            in.at += 1 + end.length();
            if (sign == '-') {
                in.skipSpaces();
            }
            return true;
        }
        boolean found = in.take(end);
        if (found && trimsNewline) {
            in.take("\n");
        }
        return found;
    }

    private void raw(int open) {
        int start = in.at;
        for (int close = source.indexOf("{%", start); close >= 0; close = source.indexOf("{%", close + 1)) {
            in.at = close;
            if (takeBareTag("endraw", true)) {
                int after = in.at;
                in.at = close;
                data(start);
                in.at = after;
                return;
            }
        }
        throw error(open, "'raw' has no 'endraw'");
    }

    private void comment(int open) {
        in.takeAny("+-");
        while (!takeEnd("#}", true)) {
            if (in.atEnd()) {
                throw error(open, "a comment is never closed");
            }
            in.at++;
        }
    }

    private void tag() {
        int open = in.at;
        boolean isBlock = in.peek(1) == '%';
        String end = isBlock ? "%}" : "}}";
        add(isBlock ? Token.Kind.BLOCK_START : Token.Kind.OUTPUT_START, source.substring(open, open + 2), open);
        int openLine = line;
        in.at += 2;
        in.takeAny("+-");
        // Inside brackets, "}}" closes two dictionaries and not the tag.
        int brackets = 0;
        while (true) {
            in.skipSpaces();
            int start = in.at;
            char c = in.peek();
            if (in.atEnd()) {
                throw TemplateException.syntax(openLine, "a tag or a bracket in it is never closed");
            } else if (brackets <= 0 && takeEnd(end, isBlock)) {
                add(Token.Kind.TAG_END, end, start);
                return;
            } else if (c == '"' || c == '\'') {
                add(Token.Kind.STRING, StringLiterals.read(in, lineAt(start)), start);
            } else if (Cursor.isDigit(c)) {
                word(number(), start);
            } else if (c == '_' || Character.isUnicodeIdentifierStart(c)) {
                in.takeWhile(part -> Character.isUnicodeIdentifierPart(part) && !Character.isIdentifierIgnorable(part));
                word(Token.Kind.NAME, start);
            } else {
                brackets += "([{".indexOf(c) >= 0 ? 1 : ")]}".indexOf(c) >= 0 ? -1 : 0;
                operator();
            }
        }
    }

    private void operator() {
        int start = in.at;
        if (TWO_CHAR_OPERATORS.contains(source.substring(start, Math.min(start + 2, source.length())))) {
            in.at += 2;
        } else if (in.takeAny("+-*/%~[](){}<>=.:|,") == 0) {
            throw error(
                    start,
                    "the character " + TemplateException.quote(Character.toString(source.codePointAt(start)))
                            + " means nothing here");
        }
        word(Token.Kind.OPERATOR, start);
    }

    private Token.Kind number() {
        int start = in.at;
        int radix = in.peek() == '0' ? Numbers.radixOfPrefix(in.peek(1)) : 10;
        if (radix != 10 && Character.digit(in.peek(2), radix) >= 0) {
            in.at += 2;
            digits(radix);
            return Token.Kind.INTEGER;
        }
        digits(10);
        int wholeEnd = in.at;
        // In "rows.0.1" both numbers are indices.
        if (source.charAt(start - 1) != '.') {
            if (in.peek() == '.' && Cursor.isDigit(in.peek(1))) {
                in.at++;
                digits(10);
            }
            int marks = in.peek(1) == '+' || in.peek(1) == '-' ? 2 : 1;
            if ((in.peek() == 'e' || in.peek() == 'E') && Cursor.isDigit(in.peek(marks))) {
                in.at += marks;
                digits(10);
            }
        }
        return in.at == wholeEnd ? Token.Kind.INTEGER : Token.Kind.FLOAT;
    }

    private void digits(int radix) {
        while (Character.digit(in.peek(in.peek() == '_' ? 1 : 0), radix) >= 0) {
            in.at++;
        }
    }

    private void word(Token.Kind kind, int start) {
        if (in.at - start > MAX_WORD_CHARS) {
            throw error(start, "a name or number is longer than the limit of 1,000 characters");
        }
        add(kind, source.substring(start, in.at), start);
    }

    private void add(Token.Kind kind, String text, int offset) {
        tokens.add(new Token(kind, text, lineAt(offset)));
    }

    /** Offsets only ever grow. */
    private int lineAt(int offset) {
        for (; linesCountedTo < offset; linesCountedTo++) {
            line += source.charAt(linesCountedTo) == '\n' ? 1 : 0;
        }
        return line;
    }

    private TemplateException error(int offset, String cause) {
        return TemplateException.syntax(lineAt(offset), cause);
    }
}
