package dev.lungo.text.tokenizer;

/**
 * A token that is found in the text before the model sees it.
 *
 * @param special readers are not shown it
 * @param normalized it is sought in normalised text, under its normalised spelling
 * @param singleWord it counts only where no letter or digit touches it
 * @param leftStrip it swallows the white space before it
 * @param rightStrip it swallows the white space after it
 */
record AddedToken(
        int id,
        String content,
        boolean special,
        boolean normalized,
        boolean singleWord,
        boolean leftStrip,
        boolean rightStrip) {
    /** Bounds the work of looking for a token at each position of a text. */
    static final int MAX_LENGTH = 1024;

    AddedToken {
        if (content.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("Added token %d has %,d characters, but at most %,d are allowed."
                    .formatted(id, content.length(), MAX_LENGTH));
        }
    }

    static AddedToken plain(int id, String content, boolean special) {
        return new AddedToken(id, content, special, false, false, false, false);
    }

    /** Whether users' text must not produce it. Runs of white space are added only to shorten indented text. */
    boolean isControl() {
        for (int i = 0; i < content.length(); i++) {
            if (!Characters.isWhiteSpaceOrMetaspace(content.charAt(i))) {
                return true;
            }
        }
        return false;
    }
}
