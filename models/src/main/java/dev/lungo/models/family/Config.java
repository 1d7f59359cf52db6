package dev.lungo.models.family;

import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Rope;
import java.util.List;
import java.util.Set;

/**
 * A model's sizes and options, the same from either file format.
 *
 * @param vocabulary the embedding's rows, which may outnumber the tokenizer's tokens
 * @param rope {@link #NO_ROPE} where positions are learned
 * @param masks one per layer
 * @param biased the layers that have a bias, such as {@code attn_q}
 * @param mayTieHead whether the embedding stands in for a head that the file lacks
 */
public record Config(
        int vocabulary,
        int width,
        int queryHeads,
        int kvHeads,
        int headSize,
        int feedForwardWidth,
        int contextLength,
        float epsilon,
        Rope rope,
        List<Mask> masks,
        Set<String> biased,
        boolean mayTieHead) {
    public static final int MAX_LAYERS = 1024;
    public static final int MAX_HEADS = 4096;

    /** Beyond this, a float no longer tells neighbouring positions apart. */
    public static final int MAX_CONTEXT = 1 << 24;

    public static final Rope NO_ROPE = new Rope(new float[0], 1, Rope.Pairing.HALVES);

    public int layers() {
        return masks.size();
    }

    public Mask mask(int layer) {
        return masks.get(layer);
    }
}
