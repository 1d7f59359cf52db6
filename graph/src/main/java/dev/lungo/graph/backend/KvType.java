package dev.lungo.graph.backend;

import dev.lungo.graph.ir.KvState;
import java.util.List;

/** What keys and values are rounded to in the cache. */
public enum KvType {
    F32(4),
    F16(2);

    private final int bytes;

    KvType(int bytes) {
        this.bytes = bytes;
    }

    public int bytes() {
        return bytes;
    }

    /** What one more token of context costs. */
    public long bytesPerToken(List<KvState> states) {
        return states.stream()
                .mapToLong(state -> 2L * state.heads() * state.headSize() * bytes)
                .sum();
    }
}
