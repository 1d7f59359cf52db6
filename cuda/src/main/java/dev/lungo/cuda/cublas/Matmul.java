package dev.lungo.cuda.cublas;

/**
 * A product as cuBLASLt sees it. Weights and inputs are rows of {@code inputs} elements, without gaps; outputs are F32.
 *
 * @param addedStride of a residual; otherwise that of the output
 */
public record Matmul(
        boolean bfloat, int outputs, int inputs, int tokens, Added added, int addedStride, int outputStride) {
    /** What is added to the sums. */
    public enum Added {
        NOTHING,
        BIAS,
        RESIDUAL
    }

    public Matmul withTokens(int count) {
        return new Matmul(bfloat, outputs, inputs, count, added, addedStride, outputStride);
    }
}
