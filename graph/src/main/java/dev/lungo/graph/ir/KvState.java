package dev.lungo.graph.ir;

/**
 * One layer's declaration of the keys and values that it keeps.
 *
 * @param index its place in {@link Network#states()}
 * @param stripe which pages this rank holds
 * @param mask which earlier positions the layer can still see
 */
public record KvState(int index, int heads, int headSize, Mask mask, Stripe stripe) {
    public static final int MAX_HEAD_SIZE = 1024;

    public KvState {
        if (heads < 1 || headSize < 1 || headSize > MAX_HEAD_SIZE) {
            throw new IllegalArgumentException(
                    "Attention with %d heads of size %d is not supported: the size must be 1 to %d."
                            .formatted(heads, headSize, MAX_HEAD_SIZE));
        }
    }

    public KvState(int index, int heads, int headSize, Mask mask) {
        this(index, heads, headSize, mask, Stripe.WHOLE);
    }

    /** The first position that a token sees, counted in this rank's pages. */
    public int firstVisible(int position) {
        return stripe.heldBefore(mask.firstVisible(position));
    }

    /** The one after its last. */
    public int endVisible(int position) {
        return stripe.heldBefore(position + 1);
    }
}
