package dev.lungo.text.template;

import java.util.function.IntPredicate;

/** A reading position in a string. */
final class Cursor {
    final String text;
    int at;

    Cursor(String text) {
        this.text = text;
    }

    boolean atEnd() {
        return at >= text.length();
    }

    /** Zero at the end. */
    char peek() {
        return peek(0);
    }

    char peek(int ahead) {
        return at + ahead < text.length() ? text.charAt(at + ahead) : 0;
    }

    boolean take(String word) {
        boolean found = text.startsWith(word, at);
        at += found ? word.length() : 0;
        return found;
    }

    /** Takes the next character if it is among the choices; zero if not. */
    char takeAny(String choices) {
        return !atEnd() && choices.indexOf(peek()) >= 0 ? text.charAt(at++) : 0;
    }

    String takeWhile(IntPredicate test) {
        int start = at;
        while (!atEnd() && test.test(peek())) {
            at++;
        }
        return text.substring(start, at);
    }

    void skipSpaces() {
        while (Strings.isSpace(peek())) {
            at++;
        }
    }

    /** Takes decimal digits, if any. The value stops growing at the largest {@code int}. */
    int number() {
        long value = 0;
        while (isDigit(peek())) {
            value = Math.min(Integer.MAX_VALUE, value * 10 + text.charAt(at++) - '0');
        }
        return (int) value;
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }
}
