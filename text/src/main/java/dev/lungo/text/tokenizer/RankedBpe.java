package dev.lungo.text.tokenizer;

import java.util.BitSet;

/**
 * BPE that follows a list of merges.
 *
 * @param modelSize ids from here on belong to added tokens, which the model does not know
 * @param unknown the id for a character that cannot be spelled, or -1 to drop it
 * @param fuseUnknown whether a run of such characters gives one id
 * @param wholeWordsFirst whether a word that is a token skips the merges
 */
record RankedBpe(
        TokenTable tokens,
        int modelSize,
        MergeTable merges,
        ByteTokens fallback,
        int unknown,
        boolean fuseUnknown,
        boolean wholeWordsFirst)
        implements WordModel {

    @Override
    public void encode(String word, BitSet barred, Symbols symbols, IntList ids) {
        char[] text = word.toCharArray();
        if (wholeWordsFirst) {
            int id = idOf(text, 0, text.length);
            if (id >= 0 && !barred.get(id)) {
                ids.add(id);
                return;
            }
        }
        spell(text, barred, symbols);
        symbols.merge((left, right) -> merges.offer(symbols.id(left), symbols.id(right), barred));
        for (int i = 0; i < symbols.count(); i = symbols.next(i)) {
            ids.add(symbols.id(i));
        }
    }

    private void spell(char[] text, BitSet barred, Symbols symbols) {
        symbols.clear();
        int endOfUnknown = -1;
        int at = 0;
        while (at < text.length) {
            int codePoint = Character.codePointAt(text, at);
            int end = at + Character.charCount(codePoint);
            int id = idOf(text, at, end);
            int[] bytes = id < 0 || barred.get(id) ? fallback.spell(codePoint) : null;
            if (bytes != null && bytes.length > 0) {
                for (int byteId : bytes) {
                    symbols.add(byteId);
                }
            } else if (id >= 0) {
                symbols.add(id);
            } else if (unknown >= 0) {
                if (!fuseUnknown || endOfUnknown != at) {
                    symbols.add(unknown);
                }
                endOfUnknown = end;
            }
            at = end;
        }
    }

    private int idOf(char[] text, int from, int to) {
        int id = tokens.idOf(text, from, to);
        return id < modelSize ? id : -1;
    }
}
