package dev.lungo.text.tokenizer;

import java.util.BitSet;

/** BPE's merges by the ids of their two parts. */
final class MergeTable {
    private final PairTable ranks;
    private final int[] mergedIds;
    private int firstUnusable = -1;

    /** @param parts the left and right part of each merge in turn */
    MergeTable(StringPool parts, TokenTable tokens) {
        mergedIds = new int[parts.count() / 2];
        ranks = new PairTable(mergedIds.length);
        for (int rank = 0; rank < mergedIds.length; rank++) {
            add(rank, parts, tokens);
        }
    }

    private void add(int rank, StringPool parts, TokenTable tokens) {
        int start = parts.start(2 * rank);
        int middle = parts.start(2 * rank + 1);
        int end = parts.start(2 * rank + 2);
        int left = tokens.idOf(parts.characters(), start, middle);
        int right = tokens.idOf(parts.characters(), middle, end);
        mergedIds[rank] = tokens.idOf(parts.characters(), start, end);
        if (left >= 0 && right >= 0 && mergedIds[rank] >= 0) {
            ranks.put(left, right, rank);
        } else if (firstUnusable < 0) {
            firstUnusable = rank;
        }
    }

    /** Adds the two parts of a merge written as {@code "left right"}. */
    static void addParts(String merge, StringPool parts) {
        int space = merge.indexOf(' ', 1);
        if (space < 0) {
            throw new IllegalArgumentException(
                    "The merge " + Section.quote(merge) + " should be two tokens with a space between them.");
        }
        parts.add(merge, 0, space);
        parts.add(merge, space + 1, merge.length());
    }

    /** The rank of the first merge that names a token the vocabulary lacks, or -1. */
    int firstUnusable() {
        return firstUnusable;
    }

    long offer(int leftId, int rightId, BitSet barred) {
        int rank = ranks.get(leftId, rightId);
        return rank < 0 || barred.get(mergedIds[rank]) ? Symbols.NO_MERGE : Symbols.offer(rank, mergedIds[rank]);
    }
}
