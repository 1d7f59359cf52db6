package dev.lungo.graph.weights;

import org.jspecify.annotations.Nullable;

/** A model's weights under their GGUF names, such as {@code blk.0.attn_q.weight}, whatever the file calls them. */
public interface WeightSource {
    /** The same name gives the same object, which is how tied weights are recognised. */
    @Nullable
    Weight find(String name);

    /** The error for a weight that a family needs and {@link #find} lacks, in the file's own names. */
    RuntimeException missing(String name);

    /** The error for a weight whose shape is not the one that the model's configuration implies. */
    RuntimeException misshapen(Weight weight, int expectedRows, int expectedColumns);
}
