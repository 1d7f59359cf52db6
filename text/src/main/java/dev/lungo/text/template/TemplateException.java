package dev.lungo.text.template;

/** A template is malformed, refuses its input, fails on it or passes a limit. */
public final class TemplateException extends IllegalArgumentException {
    private TemplateException(String message) {
        super(message);
    }

    static TemplateException syntax(int line, String cause) {
        return new TemplateException("The chat template has a syntax error at line " + line + ": " + cause
                + ". Correct it, or use another template.");
    }

    static TemplateException failure(String cause) {
        int line = Sandbox.line();
        return new TemplateException("The chat template failed" + (line > 0 ? " at line " + line : "") + ": " + cause
                + ". Change the chat to suit it, or use another template.");
    }

    /** What a template says through {@code raise_exception}, with nothing added unless it says nothing. */
    static TemplateException raised(String words) {
        return words.isBlank()
                ? failure("it raised an error without a message")
                : new TemplateException(shorten(words, 2_000));
    }

    static String quote(String text) {
        return "'" + shorten(text, 80).replace("\n", "\\n") + "'";
    }

    private static String shorten(String text, int most) {
        return text.length() <= most ? text : text.substring(0, most) + "...";
    }
}
