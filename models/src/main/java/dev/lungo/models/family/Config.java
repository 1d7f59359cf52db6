package dev.lungo.models.family;

import dev.lungo.graph.ir.Rope;
import java.util.List;
import java.util.Set;

/**
 * A model's sizes and options, the same from either file format.
 *
 * @param vocabulary the embedding's rows, which may outnumber the tokenizer's tokens
 * @param biased the layers that have a bias, such as {@code attn_q}
 * @param mayTieHead whether the embedding stands in for a head that the file lacks
 */
public record Config(
        int vocabulary,
        int width,
        Lengths lengths,
        float epsilon,
        List<Layer> layers,
        Set<String> biased,
        boolean mayTieHead,
        Tweaks tweaks,
        Purpose purpose) {
    public static final int MAX_LAYERS = 1024;
    public static final int MAX_HEADS = 4096;
    /** Beyond this, a float no longer tells neighbouring positions apart. */
    public static final int MAX_CONTEXT = 1 << 24;

    public static final Rope NO_ROPE = new Rope(new float[0], 1, Rope.Pairing.HALVES);

    /** @param usual the context unless a longer one is asked for, such as the length that an embedder was trained on */
    public record Lengths(int most, int usual) {
        public Lengths(int most) {
            this(most, most);
        }
    }
}
