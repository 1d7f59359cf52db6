package dev.lungo.runtime.plans;

/** Keeps names to what a line of the store can hold. */
final class Words {
    private static final int MAX_LENGTH = 200;
    private static final int EXCERPT_LENGTH = 60;

    private Words() {}

    static String checked(String role, String word) {
        boolean fits = !word.isEmpty() && word.length() <= MAX_LENGTH && word.charAt(0) != '#';
        for (int i = 0; fits && i < word.length(); i++) {
            fits = word.charAt(i) > ' ' && word.charAt(i) <= '~';
        }
        if (!fits) {
            throw new IllegalArgumentException("\"" + excerpt(word) + "\" cannot be a " + role + ". Use 1 to "
                    + MAX_LENGTH + " printable ASCII characters, without spaces or a leading #.");
        }
        return word;
    }

    /** Free text as a section's header holds it. Applying this twice changes nothing more. */
    static String phrase(String text) {
        StringBuilder phrase = new StringBuilder();
        for (int i = 0; i < text.length() && phrase.length() < MAX_LENGTH; i++) {
            char c = text.charAt(i);
            boolean gap = Character.isWhitespace(c) || Character.isISOControl(c) || c == ';' || c == '[' || c == ']';
            if (!gap) {
                phrase.append(Character.isSurrogate(c) ? '?' : c);
            } else if (!phrase.isEmpty() && phrase.charAt(phrase.length() - 1) != ' ') {
                phrase.append(' ');
            }
        }
        return phrase.toString().strip();
    }

    /** The start of a text, safe to print in a message. */
    static String excerpt(String text) {
        StringBuilder excerpt = new StringBuilder();
        for (int i = 0; i < Math.min(text.length(), EXCERPT_LENGTH); i++) {
            excerpt.append(Character.isISOControl(text.charAt(i)) ? '?' : text.charAt(i));
        }
        return excerpt.append(text.length() > EXCERPT_LENGTH ? "..." : "").toString();
    }
}
