package dev.lungo.text.tokenizer;

import java.util.BitSet;

/** Turns one word into ids. */
interface WordModel {
    /**
     * Appends the word's ids.
     *
     * @param barred ids to do without wherever the word has another spelling
     * @param scratch reused from word to word
     */
    void encode(String word, BitSet barred, Symbols scratch, IntList ids);
}
