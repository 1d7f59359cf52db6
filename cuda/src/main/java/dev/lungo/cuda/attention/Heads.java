package dev.lungo.cuda.attention;

import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Stripe;

/**
 * The sizes and types of a layer's attention.
 *
 * @param output F32 or BF16
 * @param stripe the pages that this rank holds. Unless it is whole, each head's log-sum-exp follows the output
 */
public record Heads(
        int queryHeads, int kvHeads, int headSize, Mask mask, KvType cacheType, RowFormat output, Stripe stripe) {
    /** Query heads for each KV head. */
    public int group() {
        return queryHeads / kvHeads;
    }

    /** Of the queries, and of the output. */
    public int width() {
        return queryHeads * headSize;
    }

    /** Whether matrix instructions can do it. An F32 cache is asked for because they round too much. */
    boolean suitsTiles() {
        return cacheType != KvType.F32 && headSize % 16 == 0 && headSize <= 256;
    }

    KernelSource source(String kernel, int threads) {
        return KernelSource.of(kernel, threads)
                .with(KvCache.macros(headSize, cacheType))
                .with("LOOKS_AHEAD", mask.looksAhead())
                .with("STRIPE", stripe.index())
                .with("STRIPES", stripe.count())
                .with("OUTPUT_BFLOAT", output == RowFormat.BF16);
    }
}
