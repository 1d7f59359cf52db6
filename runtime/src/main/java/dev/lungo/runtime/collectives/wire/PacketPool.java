package dev.lungo.runtime.collectives.wire;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** Reuses packets, whose sizes it rounds up to a power of two. Thread-safe. */
public final class PacketPool {
    private static final long MAX_KEPT_BYTES = 256 << 20;

    private final List<Deque<Packet>> bySize =
            Stream.<Deque<Packet>>generate(ArrayDeque::new).limit(Long.SIZE).toList();
    private long keptBytes;

    public synchronized Packet take(long payloadBytes) {
        long bytes = Packet.HEADER_BYTES + payloadBytes;
        Packet packet = bySize.get(exponent(bytes)).poll();
        if (packet == null) {
            packet = new Packet(this, Math.min(1L << exponent(bytes), Integer.MAX_VALUE));
        } else {
            keptBytes -= packet.memory.byteSize();
        }
        packet.bytes = bytes;
        return packet;
    }

    synchronized void giveBack(Packet packet) {
        if (keptBytes + packet.memory.byteSize() <= MAX_KEPT_BYTES) {
            keptBytes += packet.memory.byteSize();
            bySize.get(exponent(packet.memory.byteSize())).push(packet);
        }
    }

    private static int exponent(long bytes) {
        return Long.SIZE - Long.numberOfLeadingZeros(bytes - 1);
    }
}
