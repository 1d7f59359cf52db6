package dev.lungo.cpu.kernel;

import static dev.lungo.graph.backend.KvType.SCALE_BYTES;
import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.KvState;

/**
 * One layer's cache: for each head all its pages of keys, then all its pages of values, so that a head's consecutive
 * pages are one stream. A page of keys is [element][position] and a page of values [position][element]. Either way a
 * vector holds independent outputs, and no sum crosses lanes.
 *
 * <p>Scales follow their elements: [block][position] in a page of keys, and [block] in each value. A cache starts at a
 * multiple of 32 bytes, so that the address of a one-byte key tells its position in the page.
 */
public record KvLayout(int heads, int headSize, KvType type, int pages) {
    public KvLayout(KvState state, KvType type, int pages) {
        this(state.heads(), state.headSize(), type, pages / state.stripe().count());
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
        return keyScalesOffset(type.scales(headSize));
    }

    public int valueBytes() {
        return valueScaleOffset(type.scales(headSize));
    }

    /** From the start of a page of keys to one block's scales. */
    public int keyScalesOffset(int block) {
        return headSize * keyElementStrideBytes() + block * PAGE * SCALE_BYTES;
    }

    /** The address of a scale of the key at the address {@code key}. */
    public long keyScale(long key, int block) {
        long position = key % PAGE;
        return key - position + keyScalesOffset(block) + position * SCALE_BYTES;
    }

    public int valueScaleOffset(int block) {
        return paddedHeadSize() * type.bytes() + block * SCALE_BYTES;
    }

    public long bytes() {
        // The Vector API loads at least eight bytes, even to use the last four of the last value.
        return heads * headBytes() + (type == KvType.Q8_0 ? Long.BYTES : 0);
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
