package dev.lungo.text.tokenizer;

import java.util.Arrays;
import java.util.BitSet;

/** SentencePiece's BPE: any two neighbours that spell a token may merge, and the token with the best score wins. */
final class ScoredBpe implements WordModel {
    private final TokenTable tokens;
    private final int[] rankOfId;
    private final ByteTokens fallback;
    private final int unknown;

    /** @param pieces the ids that text may merge into */
    ScoredBpe(TokenTable tokens, float[] scores, BitSet pieces, int unknown) {
        this.tokens = tokens;
        this.fallback = new ByteTokens(tokens);
        this.unknown = unknown;
        float[] costs = new float[scores.length];
        for (int id = 0; id < scores.length; id++) {
            costs[id] = 0f - scores[id]; // both zeros give +0, so they tie
        }
        float[] sorted = costs.clone();
        Arrays.sort(sorted);
        rankOfId = new int[scores.length];
        for (int id = 0; id < scores.length; id++) {
            rankOfId[id] = pieces.get(id) ? Arrays.binarySearch(sorted, costs[id]) : -1;
        }
    }

    @Override
    public void encode(String word, BitSet barred, Symbols symbols, IntList ids) {
        char[] text = word.toCharArray();
        IntList starts = new IntList();
        symbols.clear();
        int at = 0;
        while (at < text.length) {
            int end = at + Character.charCount(Character.codePointAt(text, at));
            starts.add(at);
            symbols.add(piece(text, at, end, barred));
            at = end;
        }
        starts.add(text.length);
        symbols.merge((left, right) -> {
            int id = piece(text, starts.get(left), starts.get(symbols.next(right)), barred);
            return id < 0 ? Symbols.NO_MERGE : Symbols.offer(rankOfId[id], id);
        });
        int endOfUnknown = -1;
        for (int i = 0; i < symbols.count(); i = symbols.next(i)) {
            if (symbols.id(i) >= 0) {
                ids.add(symbols.id(i));
                continue;
            }
            int[] bytes = fallback.spell(Character.codePointAt(text, starts.get(i)));
            for (int byteId : bytes) {
                ids.add(byteId);
            }
            if (bytes.length == 0 && unknown >= 0) {
                if (endOfUnknown != i) {
                    ids.add(unknown);
                }
                endOfUnknown = i + 1;
            }
        }
    }

    private int piece(char[] text, int from, int to, BitSet barred) {
        int id = tokens.idOf(text, from, to);
        return id < 0 || rankOfId[id] < 0 || barred.get(id) ? -1 : id;
    }
}
