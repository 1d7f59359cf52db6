package dev.lungo.cuda.work;

import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.ir.Rows;
import dev.lungo.runtime.plans.PlanKey;

/**
 * All that decides a step's launches. The rest of it, kernels read from the GPU's copy of the step.
 *
 * @param depthBucket the longest sequence's length, rounded up to a power of two of at least {@link #SHALLOWEST}
 * @param shareRows this rank's share of the tokens, with padding
 * @param headRows the sampled rows that this rank computes
 */
public record StepShape(int tokens, int sampled, int sequences, int depthBucket, int shareRows, int headRows) {
    public static final int SHALLOWEST = 512;

    public StepShape(int tokens, int sampled, int sequences, int depthBucket) {
        this(tokens, sampled, sequences, depthBucket, tokens, sampled);
    }

    public static StepShape of(StepBuffer step) {
        return new StepShape(step.tokens(), step.sampled(), step.sequences(), depthBucket(step.depth()));
    }

    public static int depthBucket(int depth) {
        return bucket(Math.max(SHALLOWEST, depth));
    }

    public static int bucket(int count) {
        return (int) PlanKey.bucket(count);
    }

    /** Allocates nothing. */
    public boolean describes(StepBuffer step, int rowsInShare) {
        return shareRows == rowsInShare
                && tokens == step.tokens()
                && sampled == step.sampled()
                && sequences == step.sequences()
                && depthBucket == depthBucket(step.depth());
    }

    public int count(Rows rows) {
        return switch (rows) {
            case TOKENS -> tokens;
            case LOCAL -> shareRows;
            case SAMPLED -> headRows;
        };
    }
}
