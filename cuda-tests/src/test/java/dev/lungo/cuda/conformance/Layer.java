package dev.lungo.cuda.conformance;

import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of an attention, and what surrounds it.
 *
 * @param group query heads for each KV head
 * @param output F32, or BF16 where the width is a multiple of 128
 * @param rope null for no rotation
 */
record Layer(
        KvType cache,
        int headSize,
        int kvHeads,
        int group,
        Mask mask,
        RowFormat output,
        Norm norm,
        @Nullable Rope rope) {
    /** What is done to queries and keys before their rotation. */
    enum Norm {
        NONE,
        /** The kernel that stores the keys does it. */
        RMS,
        /** The queries' epsilon is not the keys', so each has a kernel of its own. */
        RMS_APART,
        /** A norm after the rotation, which keeps that from the kernel that stores the keys. */
        RMS_AFTER_ROTATION
    }

    static Layer of(KvType cache, int headSize, int kvHeads, int group) {
        return new Layer(cache, headSize, kvHeads, group, Mask.CAUSAL, RowFormat.F32, Norm.NONE, null);
    }

    Layer withWindow(int window) {
        return new Layer(cache, headSize, kvHeads, group, new Mask(window), output, norm, rope);
    }

    Layer withOutput(RowFormat format) {
        return new Layer(cache, headSize, kvHeads, group, mask, format, norm, rope);
    }

    Layer with(Norm kind, @Nullable Rope rotation) {
        return new Layer(cache, headSize, kvHeads, group, mask, output, kind, rotation);
    }

    int width() {
        return kvHeads * group * headSize;
    }

    float scale() {
        return (float) (1 / Math.sqrt(headSize));
    }

    float queryEpsilon() {
        return norm == Norm.RMS_APART ? 0.25f : keyEpsilon();
    }

    /** Large enough to matter. */
    float keyEpsilon() {
        return 0.125f;
    }
}
