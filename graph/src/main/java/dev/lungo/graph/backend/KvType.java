package dev.lungo.graph.backend;

import dev.lungo.graph.ir.KvState;
import java.util.List;

/** What keys and values are rounded to in the cache. */
public enum KvType {
    F32(4),
    F16(2),
    /** Signed bytes, with an F16 scale for each {@link #BLOCK} elements of a head. The last block may be shorter. */
    Q8_0(1);

    public static final int BLOCK = 32;
    public static final int SCALE_BYTES = 2;

    private final int bytes;

    KvType(int bytes) {
        this.bytes = bytes;
    }

    /** Of one element, without its share of a scale. */
    public int bytes() {
        return bytes;
    }

    /** How many scales one head's key, or its value, has. */
    public int scales(int headSize) {
        return this == Q8_0 ? Math.ceilDiv(headSize, BLOCK) : 0;
    }

    /** What one more token of context costs. */
    public long bytesPerToken(List<KvState> states) {
        return states.stream()
                .mapToLong(state -> 2L * state.heads() * headBytes(state.headSize()))
                .sum();
    }

    private int headBytes(int headSize) {
        return headSize * bytes + scales(headSize) * SCALE_BYTES;
    }
}
