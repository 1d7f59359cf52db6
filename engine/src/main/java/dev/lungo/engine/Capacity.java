package dev.lungo.engine;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Tensor;

/** Decides how long a context, and how large a step and a cache, a model gets. */
public final class Capacity {
    /** Requests in one step. More wait their turn. */
    static final int SEQUENCES = 64;

    private Capacity() {}

    /** A generous bound on what one more token in a step takes: its logits, and a few rows of the widest layer. */
    static long stepBytesPerToken(Network network) {
        long widest = network.nodes().stream()
                .flatMap(node -> node.inputs().stream())
                .mapToLong(Tensor::strideBytes)
                .max()
                .orElse(0);
        return network.logits().strideBytes() + 6 * widest;
    }

    /**
     * The cache may grow to half the memory that the weights and a step leave. On the host its pages cost nothing until
     * they are used; a GPU's are all committed at once.
     *
     * @param sequences how many whole contexts the cache should hold if they fit
     */
    static StepLimits limits(
            LoadOptions options,
            int trainedContext,
            long weightBytes,
            long stepBytesPerToken,
            long tokenBytes,
            MemoryBudget memory,
            int sequences) {
        long memoryBytes = memory.bytes();
        int stepTokens = options.stepTokens();
        if (memory.onGpu() && !options.isStepTokensSet()) {
            long askedCacheBytes = options.context().orElse(0) * tokenBytes;
            stepTokens = comfortable(stepTokens, stepBytesPerToken, memoryBytes - weightBytes - askedCacheBytes);
        }
        long stepBytes = stepTokens * stepBytesPerToken;
        if (weightBytes < memoryBytes && stepBytes > memoryBytes - weightBytes) {
            throw new LungoException(
                    "A step of %,d tokens can take %,d MB, but the weights leave only %,d MB of %s. Lower step-tokens."
                            .formatted(stepTokens, stepBytes >> 20, (memoryBytes - weightBytes) >> 20, memory.name()));
        }
        long spareBytes = memoryBytes - weightBytes - stepBytes;
        long pageBytes = Math.max(1, tokenBytes) * StepLimits.PAGE;
        long affordablePages = Math.min(spareBytes / 2 / pageBytes, StepLimits.MAX_PAGES);
        if (affordablePages < 1) {
            throw new LungoException(
                    "The model's weights take %,d MB, but there are only %,d MB of %s. Use a smaller or more quantised model."
                            .formatted(weightBytes >> 20, memoryBytes >> 20, memory.name()));
        }
        int longest = Math.min(trainedContext, StepLimits.MAX_CONTEXT);
        int context = options.context().orElse((int) Math.min(longest, affordablePages * StepLimits.PAGE));
        if (context > trainedContext) {
            throw new LungoException("A context of %,d tokens was asked for, but this model's is %,d at most."
                    .formatted(context, trainedContext));
        }
        long contextPages = StepLimits.pagesFor(context);
        if (contextPages > spareBytes / pageBytes) {
            throw new LungoException(
                    "A context of %,d tokens needs %,d MB, but only %,d MB of %s are left. Ask for a shorter one."
                            .formatted(context, (contextPages * pageBytes) >> 20, spareBytes >> 20, memory.name()));
        }
        int pages = (int) Math.clamp(affordablePages, contextPages, contextPages * sequences);
        return new StepLimits(stepTokens, SEQUENCES, context, pages);
    }

    /** Halves a step until it takes a quarter of the spare memory at most, or has just one row for each request. */
    private static int comfortable(int stepTokens, long stepBytesPerToken, long spareBytes) {
        int tokens = stepTokens;
        while (tokens > SEQUENCES && tokens * stepBytesPerToken > spareBytes / 4) {
            tokens /= 2;
        }
        return tokens;
    }
}
