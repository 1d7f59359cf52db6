package dev.lungo.engine;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Tensor;

/** Decides how long a context, and how large a step and a cache, a model gets. */
public final class Capacity {
    private static final int CPU_STEP_TOKENS = 512;
    private static final int GPU_STEP_TOKENS = 2048;
    private static final int MOST_SHARED_STEP_TOKENS = 8192;

    private Capacity() {}

    /** What was set, or else the device's default, which {@link #limits} lowers on a GPU with little free memory. */
    public static int wantedStepTokens(LoadOptions options) {
        int onCpu = Math.min(CPU_STEP_TOKENS * options.contextParallel(), MOST_SHARED_STEP_TOKENS);
        return options.stepTokens().orElse(options.device().equals("cpu") ? onCpu : GPU_STEP_TOKENS);
    }

    /**
     * A generous bound on what one more token in a step takes: its logits, a few rows of the widest layer, and the
     * widest that comes from other ranks.
     */
    static long stepBytesPerToken(Network network) {
        long widest = network.nodes().stream()
                .flatMap(node -> node.inputs().stream())
                .mapToLong(Tensor::strideBytes)
                .max()
                .orElse(0);
        long inFlight = network.nodes().stream()
                .filter(node -> node.op() instanceof Op.Transfer)
                .mapToLong(node -> node.output().strideBytes())
                .max()
                .orElse(0);
        return network.logits().strideBytes() + 6 * widest + inFlight;
    }

    /**
     * The cache may grow to half the memory that the weights, a step and what is promised leave. On the host its pages cost nothing until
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
        int stepTokens = wantedStepTokens(options);
        if (memory.onGpu() && options.stepTokens().isEmpty()) {
            long askedCacheBytes =
                    options.cacheTokens().orElse(options.context().orElse(0)) * tokenBytes;
            stepTokens = comfortable(
                    stepTokens, options.parallel(), stepBytesPerToken, memoryBytes - weightBytes - askedCacheBytes);
        }
        long stepBytes = stepTokens * stepBytesPerToken;
        if (weightBytes < memoryBytes && stepBytes > memoryBytes - weightBytes) {
            throw new LungoException(
                    "A step of %,d tokens can take %,d MB, but the weights leave only %,d MB of %s. Lower step-tokens."
                            .formatted(stepTokens, stepBytes >> 20, (memoryBytes - weightBytes) >> 20, memory.name()));
        }
        long spareBytes = memoryBytes - weightBytes - stepBytes;
        long pageBytes = Math.max(1, tokenBytes) * StepLimits.PAGE;
        // A heap that may grow to most of the memory rarely does, and must not leave the cache without any.
        long unpromisedBytes = Math.max(spareBytes - memory.promisedBytes(), spareBytes / 4);
        long affordablePages = Math.min(unpromisedBytes / 2 / pageBytes, StepLimits.MAX_PAGES);
        if (affordablePages < 1) {
            throw new LungoException(
                    "The model's weights take %,d MB, but there are only %,d MB of %s. Use a smaller or more quantised model."
                            .formatted(weightBytes >> 20, memoryBytes >> 20, memory.name()));
        }
        int longest = Math.min(trainedContext, StepLimits.MAX_CONTEXT);
        long wantedTokens = options.cacheTokens().isPresent()
                ? options.cacheTokens().getAsInt()
                : affordablePages * StepLimits.PAGE;
        int context = options.context().orElse((int) Math.min(longest, wantedTokens));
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
        int pages = options.cacheTokens().isPresent()
                ? askedPages(options.cacheTokens().getAsInt(), context, pageBytes, spareBytes, memory)
                : (int) Math.clamp(affordablePages, contextPages, contextPages * sequences);
        return new StepLimits(stepTokens, options.parallel(), context, pages);
    }

    private static int askedPages(int cacheTokens, int context, long pageBytes, long spareBytes, MemoryBudget memory) {
        int pages = StepLimits.pagesFor(cacheTokens);
        if (cacheTokens < context) {
            throw new LungoException(
                    "A cache of %,d tokens cannot hold a context of %,d. Raise cache-tokens, or lower context."
                            .formatted(cacheTokens, context));
        } else if (pages > spareBytes / pageBytes) {
            throw new LungoException(
                    "A cache of %,d tokens needs %,d MB, but only %,d MB of %s are left. Lower cache-tokens."
                            .formatted(cacheTokens, (pages * pageBytes) >> 20, spareBytes >> 20, memory.name()));
        }
        return pages;
    }

    /** Halves a step until it takes a quarter of the spare memory at most, or has just one row for each request. */
    private static int comfortable(int stepTokens, int requests, long stepBytesPerToken, long spareBytes) {
        int tokens = stepTokens;
        while (tokens > requests && tokens * stepBytesPerToken > spareBytes / 4) {
            tokens /= 2;
        }
        return tokens;
    }
}
