package dev.lungo.text.template;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The parsers' position among the tokens, of which the last is {@code END}. */
final class Tokens {
    private final List<Token> tokens;
    private int at;

    Tokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    Token peek() {
        return tokens.get(at);
    }

    Token peekSecond() {
        return tokens.get(Math.min(at + 1, tokens.size() - 1));
    }

    Token next() {
        Token token = peek();
        at = Math.min(at + 1, tokens.size() - 1);
        Sandbox.atLine(token.line());
        return token;
    }

    boolean at(Token.Kind kind) {
        return peek().kind() == kind;
    }

    boolean take(String word) {
        boolean found = peek().is(word);
        if (found) {
            next();
        }
        return found;
    }

    void expect(String word) {
        if (!take(word)) {
            throw unexpected("'" + word + "'");
        }
    }

    String name() {
        if (!at(Token.Kind.NAME)) {
            throw unexpected("a name");
        }
        return next().text();
    }

    void endTag() {
        if (!at(Token.Kind.TAG_END)) {
            throw unexpected("the end of the tag");
        }
        next();
    }

    /** Steps over the comma before an item; false once the closing bracket is taken. A last comma is allowed. */
    boolean hasItem(boolean isFirst, String closer) {
        if (!isFirst && !peek().is(closer) && !take(",")) {
            throw unexpected("',' or '" + closer + "'");
        }
        return !take(closer);
    }

    TemplateException unexpected(String wanted) {
        return error("expected " + wanted + ", but found " + peek().describe());
    }

    TemplateException error(String cause) {
        return TemplateException.syntax(peek().line(), cause);
    }

    Set<String> strings() {
        Set<String> strings = new HashSet<>();
        for (Token token : tokens) {
            if (token.kind() == Token.Kind.STRING) {
                strings.add(token.text());
            }
        }
        return strings;
    }
}
