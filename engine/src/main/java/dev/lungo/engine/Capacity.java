package dev.lungo.engine;

import com.sun.management.OperatingSystemMXBean;
import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Tensor;
import java.lang.management.ManagementFactory;

/** Decides how long a context and how large a cache a model gets. */
public final class Capacity {
    /** Requests in one step. More wait their turn. */
    static final int SEQUENCES = 64;

    private Capacity() {}

    /** The machine's memory, or its container's limit. */
    public static long memoryBytes() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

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
     * The cache may grow to half the memory that the weights and a step leave. Its pages cost nothing until they are used.
     *
     * @param sequences how many whole contexts the cache should hold if they fit
     */
    static StepLimits limits(
            LoadOptions options,
            int trainedContext,
            long weightBytes,
            long stepBytesPerToken,
            long tokenBytes,
            long memoryBytes,
            int sequences) {
        long stepBytes = options.stepTokens() * stepBytesPerToken;
        if (weightBytes < memoryBytes && stepBytes > memoryBytes - weightBytes) {
            throw new LungoException(
                    "A step of %,d tokens can take %,d MB, but the weights leave only %,d MB of memory. Lower step-tokens."
                            .formatted(options.stepTokens(), stepBytes >> 20, (memoryBytes - weightBytes) >> 20));
        }
        long spareBytes = memoryBytes - weightBytes - stepBytes;
        long pageBytes = Math.max(1, tokenBytes) * StepLimits.PAGE;
        long affordablePages = Math.min(spareBytes / 2 / pageBytes, StepLimits.MAX_PAGES);
        if (affordablePages < 1) {
            throw new LungoException(
                    "The model's weights take %,d MB, but there are only %,d MB of memory. Use a smaller or more quantised model."
                            .formatted(weightBytes >> 20, memoryBytes >> 20));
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
                    "A context of %,d tokens needs %,d MB, but only %,d MB of memory are left. Ask for a shorter one."
                            .formatted(context, (contextPages * pageBytes) >> 20, spareBytes >> 20));
        }
        int pages = (int) Math.clamp(affordablePages, contextPages, contextPages * sequences);
        return new StepLimits(options.stepTokens(), SEQUENCES, context, pages);
    }
}
