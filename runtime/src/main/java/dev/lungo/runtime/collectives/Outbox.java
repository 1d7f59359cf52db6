package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.runtime.collectives.wire.Packet;
import dev.lungo.runtime.collectives.wire.Transport;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends a rank's packets. Its endpoint's lock guards it. */
final class Outbox {
    private final Transport transport;
    private final Peers peers;
    private boolean closed;

    Outbox(Transport transport, Peers peers) {
        this.transport = transport;
        this.peers = peers;
    }

    int rank() {
        return transport.rank();
    }

    Stream<Integer> otherRanks() {
        return IntStream.range(0, transport.size())
                .filter(rank -> rank != rank())
                .boxed();
    }

    void send(int peer, Address address, long note, MemorySegment payload) {
        if (payload.byteSize() > Packet.MAX_PAYLOAD_BYTES) {
            throw new Stage.Fault("rank %d would send %,d bytes to one rank, but 2 GB is the most"
                    .formatted(rank(), payload.byteSize()));
        } else if (!peers.hasExited(peer) || address.kind() == Address.Kind.GOODBYE) {
            Packet packet = transport.packets().take(payload.byteSize());
            address.writeTo(packet);
            packet.memory.set(JAVA_LONG, Address.NOTE_OFFSET, note);
            packet.payload().copyFrom(payload);
            transport.send(peer, packet);
        }
    }

    /** For news that no call waits for, so a rank that cannot be reached is left out. */
    void tell(Stream<Integer> ranks, Address address, MemorySegment payload) {
        ranks.filter(rank -> rank != rank() && !closed).forEach(rank -> {
            try {
                send(rank, address, 0, payload);
            } catch (IllegalStateException unreachable) {
                // Its silence will name it.
            }
        });
    }

    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }
}
