package dev.lungo.text.tokenizer;

import java.util.BitSet;

/** BERT's model: the longest piece first, and one unknown token for a word with any part that no piece spells. */
final class WordPiece implements WordModel {
    /** The usual mark of a piece that continues a word. */
    static final String CONTINUATION = "##";

    static final int USUAL_MAX_WORD_LENGTH = 100;

    private final PieceTrie pieces;
    private final int continuations;
    private final int unknown;
    private final int maxWordLength;

    /** @param maxWordLength in code points; a longer word is unknown */
    WordPiece(PieceTrie pieces, String continuation, int unknown, int maxWordLength) {
        this.pieces = pieces;
        this.continuations = pieces.nodeOf(continuation);
        this.unknown = unknown;
        this.maxWordLength = maxWordLength;
    }

    @Override
    public void encode(String word, BitSet barred, Symbols scratch, IntList ids) {
        int before = ids.size();
        if (word.codePointCount(0, word.length()) > maxWordLength || !spell(word, barred, ids)) {
            ids.truncate(before);
            ids.add(unknown);
        }
    }

    private boolean spell(String word, BitSet barred, IntList ids) {
        int start = 0;
        while (start < word.length()) {
            int longest = -1;
            int end = start;
            int node = start == 0 ? PieceTrie.ROOT : continuations;
            for (int i = start; i < word.length() && node >= 0; i++) {
                node = pieces.child(node, word.charAt(i));
                int id = node < 0 ? -1 : pieces.id(node);
                if (id >= 0 && !barred.get(id)) {
                    longest = id;
                    end = i + 1;
                }
            }
            if (longest < 0) {
                return false;
            }
            ids.add(longest);
            start = end;
        }
        return true;
    }
}
