package dev.lungo.cpu.attention;

import dev.lungo.cpu.kernel.KvLayout;

/**
 * The inner loops of attention for one head size and cache type. {@link SegmentedAttention} drives them.
 *
 * <p>A row is one query head of one token. Kernels that take several rows find them consecutively: queries
 * {@link #queryBytes} apart, scores {@link #SCORE_ROW_BYTES} apart, and partials {@link #partialBytes} apart. A
 * <em>partial</em> is a row's result over some positions: its weighted sum of values (the padded head size of floats),
 * then the highest score, then the sum of exp(score - highest). No result may depend on the number of rows.
 */
public interface AttentionKernels {
    /** Positions are reduced in fixed runs of this many, whoever asks and however the tokens were batched. */
    int SEGMENT = 256;

    int SCORE_ROW_BYTES = 4 * SEGMENT + 64;

    static int queryBytes(KvLayout layout) {
        return 4 * layout.paddedHeadSize();
    }

    static int highestOffset(KvLayout layout) {
        return 4 * layout.paddedHeadSize();
    }

    static int totalOffset(KvLayout layout) {
        return highestOffset(layout) + 4;
    }

    static int partialBytes(KvLayout layout) {
        return highestOffset(layout) + 64;
    }

    /** The most rows that {@link #scores} and {@link #mix} take. */
    int maxRows();

    /**
     * The scaled dot products of some rows' queries with every slot, used or not, of consecutive pages of keys.
     *
     * @param values those pages' values, which may be prefetched meanwhile
     */
    void scores(int rows, long queries, long keys, int pages, long scores, long values);

    /**
     * Turns one row's scores into exp(score - highest), and starts its partial with a zero sum of values. The first
     * {@code skipped} slots, and those of the last page from {@code lastUsed} on, may hold anything and do not count.
     */
    void softmax(long scores, int pages, int skipped, int lastUsed, long partial);

    /** Adds consecutive values, weighted by each row's scores, to the rows' partials, one position after another. */
    void mix(int rows, long scores, long values, int positions, long partials);

    /** Folds the partial of later positions into {@code running}. */
    void merge(long running, long later);

    /** Writes a complete partial's weighted mean: exactly one head's floats. */
    void finish(long partial, long output);
}
