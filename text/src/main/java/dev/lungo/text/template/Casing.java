package dev.lungo.text.template;

import java.util.Locale;

/** Python's changes of case. They go character by character, since one may become several, all of its origin. */
enum Casing {
    LOWER,
    UPPER,
    FOLD,
    SWAP,
    CAPITALIZE,
    /** The string method, for which a word is a run of cased letters. */
    TITLE,
    /** Jinja's filter, for which a word follows white space, a hyphen or an opening bracket. */
    TITLE_WORDS;

    private static final int SIGMA = 0x3a3;
    private static final String FINAL_SIGMA = "ς";

    Text apply(Text text) {
        String chars = text.string();
        Sandbox.spend(chars.length());
        TextBuilder out = new TextBuilder();
        int copied = 0;
        int at = 0;
        while (at < chars.length()) {
            int c = chars.codePointAt(at);
            int next = at + Character.charCount(c);
            String changed = change(chars, at, c);
            if (changed.length() != next - at || changed.codePointAt(0) != c) {
                out.append(text, copied, at).append(changed, text.isLiteral(at) || text.isLiteral(next - 1));
                copied = next;
            }
            at = next;
        }
        return copied == 0 ? text : out.append(text, copied, at).build().withMarkup(text.isMarkup());
    }

    private String change(String chars, int at, int c) {
        int before = at == 0 ? ' ' : chars.codePointBefore(at);
        return switch (this) {
            case LOWER -> lower(chars, at, c);
            case UPPER -> upper(c);
            case FOLD -> upper(c).toLowerCase(Locale.ROOT);
            case SWAP -> Character.isLowerCase(c) ? upper(c) : lower(chars, at, c);
            case CAPITALIZE -> at == 0 ? title(c) : lower(chars, at, c);
            case TITLE -> isCased(before) ? lower(chars, at, c) : title(c);
            case TITLE_WORDS ->
                Strings.isSpace(before) || "-({[<".indexOf(before) >= 0 ? upper(c) : lower(chars, at, c);
        };
    }

    private static String upper(int c) {
        return Character.toString(c).toUpperCase(Locale.ROOT);
    }

    private static String title(int c) {
        String upper = upper(c);
        return upper.length() > Character.charCount(c)
                ? upper.charAt(0) + upper.substring(1).toLowerCase(Locale.ROOT)
                : Character.toString(Character.toTitleCase(c));
    }

    private static String lower(String chars, int at, int c) {
        boolean endsWord = c == SIGMA
                && at > 0
                && isCased(chars.codePointBefore(at))
                && (at + 1 == chars.length() || !isCased(chars.codePointAt(at + 1)));
        return endsWord ? FINAL_SIGMA : Character.toString(c).toLowerCase(Locale.ROOT);
    }

    static boolean isCased(int c) {
        return Character.isLowerCase(c) || Character.isUpperCase(c) || Character.isTitleCase(c);
    }
}
