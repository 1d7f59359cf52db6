package dev.lungo.app;

import java.util.HexFormat;

/** Keeps text from models and files from steering a terminal. */
final class Printable {
    private Printable() {}

    /** Spells out control characters as JSON does, apart from line feeds and tabs. Carriage returns are dropped. */
    static String text(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!Character.isISOControl(c) || c == '\n' || c == '\t') {
                safe.append(c);
            } else if (c != '\r') {
                safe.append("\\u").append(HexFormat.of().toHexDigits(c));
            }
        }
        return safe.toString();
    }

    static String line(String text) {
        return text(text).strip().replace('\n', ' ');
    }
}
