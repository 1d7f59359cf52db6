package dev.lungo.text.reply;

/** Finds the end of a JSON object. */
final class JsonNesting {
    private int depth;
    private boolean inString;
    private boolean escaped;

    boolean staysOpenAfter(int c) {
        if (inString) {
            inString = escaped || c != '"';
            escaped = !escaped && c == '\\';
        } else {
            inString = c == '"';
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
        }
        return depth > 0;
    }
}
