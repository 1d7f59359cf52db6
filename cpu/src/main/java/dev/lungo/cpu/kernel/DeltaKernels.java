package dev.lungo.cpu.kernel;

import dev.lungo.graph.ir.DeltaShape;

/** The inner loops of {@code Op.DeltaRule}. Its rows hold one key head's channels: a query, a key, and its values. */
public record DeltaKernels(RowKernel convolution, Update update) {
    /** For one value head and token: the decay, and the strength. */
    public static final int GATE_BYTES = 8;

    /** Takes one value head's matrix, which it may lay out as it likes, through some tokens. */
    public interface Update {
        /**
         * @param rows the first token's query, with its key after it
         * @param values that token's value, in the same row
         * @param output rows of all value heads
         */
        void run(long matrix, int tokens, long rows, long values, long gates, long output);
    }

    public static int rowBytes(DeltaShape shape) {
        return 4 * shape.headChannels();
    }
}
