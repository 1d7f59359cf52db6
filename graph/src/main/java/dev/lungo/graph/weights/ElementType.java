package dev.lungo.graph.weights;

/** How weights are stored: as floats, or in blocks that share scales. Names and layouts are GGUF's. */
public enum ElementType {
    F32(1, 4),
    F16(1, 2),
    BF16(1, 2),
    Q8_0(32, 34),
    Q4_0(32, 18),
    Q4_1(32, 20),
    Q5_0(32, 22),
    Q5_1(32, 24),
    Q4_K(256, 144),
    Q5_K(256, 176),
    Q6_K(256, 210),
    Q3_K(256, 110),
    Q2_K(256, 84),
    MXFP4(32, 17),
    NVFP4(64, 36),
    IQ4_NL(32, 18),
    IQ4_XS(256, 136),
    IQ3_S(256, 110),
    IQ3_XXS(256, 98),
    IQ2_S(256, 82),
    IQ2_XS(256, 74),
    IQ2_XXS(256, 66),
    IQ1_M(256, 56),
    IQ1_S(256, 50),
    TQ2_0(256, 66),
    TQ1_0(256, 54),
    Q2_0(64, 18),
    Q1_0(128, 18);

    private final int blockElements;
    private final int blockBytes;

    ElementType(int blockElements, int blockBytes) {
        this.blockElements = blockElements;
        this.blockBytes = blockBytes;
    }

    public int blockElements() {
        return blockElements;
    }

    public int blockBytes() {
        return blockBytes;
    }

    public boolean isQuantized() {
        return blockElements > 1;
    }

    /** The size of a whole number of blocks. */
    public long bytes(long elements) {
        if (elements % blockElements != 0) {
            throw new IllegalArgumentException(
                    "%,d elements do not fill whole %s blocks of %d.".formatted(elements, this, blockElements));
        }
        return Math.multiplyExact(elements / blockElements, blockBytes);
    }
}
