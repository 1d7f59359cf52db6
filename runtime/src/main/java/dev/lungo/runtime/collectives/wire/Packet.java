package dev.lungo.runtime.collectives.wire;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** One message in memory of our own, so that no transport ever writes to a caller's buffer after a call has failed. */
public final class Packet {
    /** A cache line, which keeps the payload aligned. */
    public static final int HEADER_BYTES = 64;

    /** MPI counts bytes in an int. */
    public static final long MAX_PAYLOAD_BYTES = Integer.MAX_VALUE - HEADER_BYTES;

    public final MemorySegment memory;
    public int source;
    public long arrivedNanos;

    /** With the header. */
    long bytes;

    private final PacketPool home;

    Packet(PacketPool home, long capacity) {
        this.home = home;
        memory = Arena.ofAuto().allocate(capacity, HEADER_BYTES);
    }

    public MemorySegment payload() {
        return memory.asSlice(HEADER_BYTES, bytes - HEADER_BYTES);
    }

    public void recycle() {
        home.giveBack(this);
    }
}
