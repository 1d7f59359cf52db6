package dev.lungo.text.tokenizer;

/** Cuts normalised text into the words that the model encodes one by one. */
interface PreTokenizer {
    PreTokenizer NONE = (text, first, words) -> words.accept(text, first);

    /** XLM-RoBERTa's rule, under which any run of white space counts as one space. */
    static PreTokenizer spacedWords(Prefix prefix) {
        return CharacterSplit.AT_WHITE_SPACE.then(new Metaspace(Characters.METASPACE, prefix).splitting());
    }

    interface Words {
        /** @param first whether the word, which is never empty, starts the whole input */
        void accept(String word, boolean first);
    }

    void split(String text, boolean first, Words words);

    /** Whether words come out in the {@link ByteAlphabet}. */
    default boolean writesBytes() {
        return false;
    }

    default PreTokenizer then(PreTokenizer next) {
        return new Chain(this, next);
    }

    record Chain(PreTokenizer earlier, PreTokenizer later) implements PreTokenizer {
        @Override
        public void split(String text, boolean first, Words words) {
            earlier.split(text, first, (word, firstWord) -> later.split(word, firstWord, words));
        }

        @Override
        public boolean writesBytes() {
            return earlier.writesBytes() || later.writesBytes();
        }
    }

    /** Respells each word in the {@link ByteAlphabet}. */
    record Bytes() implements PreTokenizer {
        @Override
        public void split(String text, boolean first, Words words) {
            words.accept(ByteAlphabet.encode(text), first);
        }

        @Override
        public boolean writesBytes() {
            return true;
        }
    }

    enum Prefix {
        ALWAYS,
        FIRST,
        NEVER
    }

    /** Writes spaces as {@code space}, and starts the text with one unless it has one. */
    record Metaspace(String space, Prefix prefix) implements PreTokenizer {
        @Override
        public void split(String text, boolean first, Words words) {
            String marked = text.replace(" ", space);
            boolean wanted = prefix == Prefix.ALWAYS || (prefix == Prefix.FIRST && first);
            words.accept(wanted && !marked.startsWith(space) ? space + marked : marked, first);
        }

        /** Also starts a word at each space. */
        PreTokenizer splitting() {
            return then((text, first, words) -> {
                int start = 0;
                while (start < text.length()) {
                    int next = text.indexOf(space, start + 1);
                    int end = next < 0 ? text.length() : next;
                    words.accept(text.substring(start, end), first && start == 0);
                    start = end;
                }
            });
        }
    }
}
