package dev.lungo.engine.draft;

import java.util.Arrays;

/** Chains together the places in a growing sequence that follow the same pair of tokens, latest first. */
final class PairIndex {
    /** Ends a chain. No pair comes before this position. */
    static final int NONE = 0;

    private static final int LEAST_CHAINS = 4096;

    /** By hash of a pair. Empty while a request waits. */
    private int[] latest = new int[0];
    /** By position. */
    private int[] earlier = new int[0];

    private int indexed = 2;

    /** The start of the chain for the last two tokens. Pairs may share a chain, so the caller must compare them. */
    int latest(int[] tokens, int length) {
        if (latest.length == 0) {
            latest = new int[Integer.highestOneBit(Math.max(LEAST_CHAINS, length))];
        }
        if (earlier.length < length) {
            earlier = Arrays.copyOf(earlier, tokens.length);
        }
        for (; indexed < length; indexed++) {
            int chain = chain(tokens, indexed);
            earlier[indexed] = latest[chain];
            latest[chain] = indexed;
        }
        return length < 2 ? NONE : latest[chain(tokens, length)];
    }

    int earlier(int position) {
        return earlier[position];
    }

    private int chain(int[] tokens, int position) {
        long pair = (long) tokens[position - 2] << 32 | tokens[position - 1];
        return (int) ((pair * 0x9e3779b97f4a7c15L) >>> Long.numberOfLeadingZeros(latest.length - 1L));
    }
}
