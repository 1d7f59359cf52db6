package dev.lungo.text.tokenizer;

/** The pre-tokenizers that need only each character's kind, and so no pattern. All drop white space. */
enum CharacterSplit implements PreTokenizer {
    AT_WHITE_SPACE,
    /** BERT's rule: each punctuation mark is a word. */
    AT_PUNCTUATION,
    /** A run of letters and digits is a word, and so is a run of anything else. */
    AT_WORD_EDGES;

    private enum Kind {
        SPACE,
        WORD,
        SIGN,
        ALONE
    }

    @Override
    public void split(String text, boolean first, Words words) {
        int start = 0;
        while (start < text.length()) {
            int codePoint = text.codePointAt(start);
            Kind kind = kind(codePoint);
            int end = start + Character.charCount(codePoint);
            while (kind != Kind.ALONE && end < text.length() && kind(text.codePointAt(end)) == kind) {
                end += Character.charCount(text.codePointAt(end));
            }
            if (kind != Kind.SPACE) {
                words.accept(text.substring(start, end), first && start == 0);
            }
            start = end;
        }
    }

    private Kind kind(int codePoint) {
        if (Characters.isWhiteSpaceCodePoint(codePoint)) {
            return Kind.SPACE;
        }
        return switch (this) {
            case AT_WHITE_SPACE -> Kind.WORD;
            case AT_PUNCTUATION -> Characters.isPunctuation(codePoint) ? Kind.ALONE : Kind.WORD;
            case AT_WORD_EDGES -> Characters.isWordPart(codePoint) ? Kind.WORD : Kind.SIGN;
        };
    }
}
