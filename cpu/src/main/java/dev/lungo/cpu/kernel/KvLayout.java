package dev.lungo.cpu.kernel;

import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.KvState;

/**
 * One layer's cache: for each head all its pages of keys, then all its pages of values, so that a head's consecutive
 * pages are one stream. A page of keys is [element][position] and a page of values [position][element]. Either way a
 * vector holds independent outputs, and no sum crosses lanes.
 */
public record KvLayout(int heads, int headSize, KvType type, int pages) {
    public KvLayout(KvState state, KvType type, int pages) {
        this(state.heads(), state.headSize(), type, pages);
    }

    /** Values are stored in whole 16-element vectors, with zeros after the last. */
    public int paddedHeadSize() {
        return Math.ceilDiv(headSize, 16) * 16;
    }

    /** From one element of a key to its next. */
    public int keyElementStrideBytes() {
        return PAGE * type.bytes();
    }

    public int keyPageBytes() {
        return headSize * keyElementStrideBytes();
    }

    public int valueBytes() {
        return paddedHeadSize() * type.bytes();
    }

    public long bytes() {
        return heads * headBytes();
    }

    /** The offset of the first element of a slot's key. */
    public long key(int head, int slot) {
        return head * headBytes() + (long) (slot / PAGE) * keyPageBytes() + (long) (slot % PAGE) * type.bytes();
    }

    public long value(int head, int slot) {
        return head * headBytes() + (long) pages * keyPageBytes() + (long) slot * valueBytes();
    }

    private long headBytes() {
        return pages * (keyPageBytes() + (long) PAGE * valueBytes());
    }
}
