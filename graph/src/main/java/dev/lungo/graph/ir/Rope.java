package dev.lungo.graph.ir;

/**
 * A rotary position encoding with its scaling already applied. Layers that share one object share its table.
 *
 * @param frequencies radians per position for each pair; a head's elements beyond twice as many pass unchanged
 * @param magnitude multiplies every sine and cosine, as YaRN asks
 */
public record Rope(float[] frequencies, float magnitude, Pairing pairing) {
    /** Which two elements of a head turn together. */
    public enum Pairing {
        /** Element i with i + pairs, as {@code transformers} stores heads. */
        HALVES,
        /** Element 2i with 2i + 1, as GGUF stores Llama's heads. */
        NEIGHBOURS
    }

    public int rotatedElements() {
        return 2 * frequencies.length;
    }

    /** The element that turns together with {@code element}. */
    public int partner(int element) {
        return pairing == Pairing.NEIGHBOURS ? element ^ 1 : (element + frequencies.length) % rotatedElements();
    }
}
