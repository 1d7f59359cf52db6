package dev.lungo.text.template;

/** @param text a name, an operator, a number's digits, or the characters of data or a string */
record Token(Kind kind, String text, int line) {
    enum Kind {
        DATA,
        OUTPUT_START,
        BLOCK_START,
        TAG_END,
        NAME,
        OPERATOR,
        STRING,
        INTEGER,
        FLOAT,
        END
    }

    /** Whether this is the given name or operator. */
    boolean is(String word) {
        return (kind == Kind.NAME || kind == Kind.OPERATOR) && text.equals(word);
    }

    String describe() {
        return kind == Kind.END ? "the end of the template" : TemplateException.quote(text);
    }
}
