package dev.lungo.text.tokenizer;

import java.util.BitSet;
import java.util.function.IntPredicate;

/** SentencePiece's unigram model: of all ways to spell a word, the one whose pieces' scores have the highest sum. */
final class Unigram implements WordModel {
    /** How far an unknown character scores below the worst piece. */
    private static final double UNKNOWN_PENALTY = 10;

    private final PieceTrie pieces;
    private final double[] scores;
    private final int unknown;
    private final double unknownScore;

    Unigram(TokenTable tokens, double[] scores, IntPredicate isPiece, int unknown) {
        this.pieces = new PieceTrie(tokens, isPiece);
        this.scores = scores;
        this.unknown = unknown;
        double worst = Double.MAX_VALUE;
        for (int id = 0; id < tokens.size(); id++) {
            if (isPiece.test(id)) {
                if (!Double.isFinite(scores[id])) {
                    throw new IllegalArgumentException("The score of token " + id + " should be a finite number.");
                }
                worst = Math.min(worst, scores[id]);
            }
        }
        this.unknownScore = worst - UNKNOWN_PENALTY;
    }

    @Override
    public void encode(String word, BitSet barred, Symbols scratch, IntList ids) {
        Paths paths = new Paths(word.length());
        int start = 0;
        while (start < word.length()) {
            int next = start + Character.charCount(word.codePointAt(start));
            boolean known = false;
            int node = PieceTrie.ROOT;
            for (int end = start + 1; end <= word.length() && node >= 0; end++) {
                node = pieces.child(node, word.charAt(end - 1));
                int id = node < 0 ? -1 : pieces.id(node);
                if (id >= 0 && !barred.get(id)) {
                    paths.offer(start, end, id, scores[id]);
                    known |= end == next;
                }
            }
            if (!known) {
                paths.offer(start, next, unknown, unknownScore);
            }
            start = next;
        }
        paths.appendBest(unknown, ids);
    }

    /** For each prefix of a word, the sum and the last piece of its best spelling so far. */
    private static final class Paths {
        private final double[] sums;
        private final int[] lastIds;
        private final int[] lastLengths; // zero until a spelling is found

        Paths(int length) {
            sums = new double[length + 1];
            lastIds = new int[length + 1];
            lastLengths = new int[length + 1];
        }

        /** A tie goes to the earlier offer, as in the reference. */
        void offer(int start, int end, int id, double score) {
            double sum = sums[start] + score;
            if (lastLengths[end] == 0 || sum > sums[end]) {
                sums[end] = sum;
                lastIds[end] = id;
                lastLengths[end] = end - start;
            }
        }

        /** A run of unknown characters gives one id. */
        void appendBest(int unknown, IntList ids) {
            int first = ids.size();
            int following = -1;
            for (int end = sums.length - 1; end > 0; end -= lastLengths[end]) {
                if (lastIds[end] != unknown || following != unknown) {
                    ids.add(lastIds[end]);
                }
                following = lastIds[end];
            }
            ids.reverseFrom(first);
        }
    }
}
