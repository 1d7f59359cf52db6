package dev.lungo.text.tokenizer;

/**
 * BERT's preparation of text, in the order of the components.
 *
 * @param cleans whether control characters are dropped and all white space becomes a plain space
 * @param spacesIdeographs whether each Chinese character becomes a word
 */
record BertNormalizer(boolean cleans, boolean spacesIdeographs, boolean stripsAccents, boolean lowercases)
        implements Normalizer {
    private static final Normalizer DECOMPOSE = Normalizer.unicode(java.text.Normalizer.Form.NFD);
    private static final Normalizer DROP_ACCENTS =
            Normalizer.dropping(codePoint -> Character.getType(codePoint) == Character.NON_SPACING_MARK);

    @Override
    public String apply(String text, boolean atStart) {
        StringBuilder spaced = new StringBuilder(text.length());
        boolean ascii = true;
        int i = 0;
        while (i < text.length()) {
            int codePoint = text.codePointAt(i);
            i += Character.charCount(codePoint);
            if (codePoint >= ' ' && codePoint <= '~') {
                spaced.append((char) (lowercases ? Character.toLowerCase(codePoint) : codePoint));
            } else {
                ascii &= codePoint < 0x80;
                append(codePoint, spaced);
            }
        }
        String result = spaced.toString();
        if (stripsAccents && !ascii) {
            result = DROP_ACCENTS.apply(DECOMPOSE.apply(result, atStart), atStart);
        }
        return lowercases && !ascii ? Normalizer.lowercase(result) : result;
    }

    private void append(int codePoint, StringBuilder result) {
        if (cleans && isNoise(codePoint)) {
            return;
        }
        if (cleans && Characters.isWhiteSpaceCodePoint(codePoint)) {
            result.append(' ');
        } else if (spacesIdeographs && isIdeograph(codePoint)) {
            result.append(' ').appendCodePoint(codePoint).append(' ');
        } else {
            result.appendCodePoint(codePoint);
        }
    }

    private static boolean isNoise(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL -> codePoint != '\t' && codePoint != '\n' && codePoint != '\r';
            case Character.FORMAT, Character.PRIVATE_USE -> true;
            default -> codePoint == 0xFFFD;
        };
    }

    /** The reference's ranges, which leave out the start of extension E and all later extensions. */
    private static boolean isIdeograph(int c) {
        return (c >= 0x3400 && c <= 0x4DBF)
                || (c >= 0x4E00 && c <= 0x9FFF)
                || (c >= 0xF900 && c <= 0xFAFF)
                || (c >= 0x20000 && c <= 0x2A6DF)
                || (c >= 0x2A700 && c <= 0x2B81F)
                || (c >= 0x2B920 && c <= 0x2CEAF)
                || (c >= 0x2F800 && c <= 0x2FA1F);
    }
}
