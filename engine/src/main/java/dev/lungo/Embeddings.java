package dev.lungo;

import java.util.List;

/** The vectors of some texts. */
public final class Embeddings {
    private final List<float[]> vectors;
    private final int tokenCount;

    Embeddings(List<float[]> vectors, int tokenCount) {
        this.vectors = vectors;
        this.tokenCount = tokenCount;
    }

    /** In the order of the texts. The arrays are the caller's. */
    public List<float[]> vectors() {
        return vectors;
    }

    /** How many tokens the model read in all. */
    public int tokenCount() {
        return tokenCount;
    }
}
