package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.runtime.collectives.wire.Packet;
import java.lang.foreign.MemorySegment;

/**
 * Which wait a packet is for. It fills the start of the packet's header.
 *
 * @param number a sequence number, or a tag
 * @param phase counts the rounds of one call
 */
record Address(Kind kind, long group, long number, int phase) {
    enum Kind {
        DATA,
        POINT_TO_POINT,
        /** The side channel. */
        MEETING,
        FAILURE,
        HEARTBEAT,
        GOODBYE
    }

    /** Where the words begin that the sender may use as it likes. */
    static final long NOTE_OFFSET = 24;

    private static final Kind[] KINDS = Kind.values();

    static Address of(Packet packet) {
        MemorySegment header = packet.memory;
        return new Address(
                KINDS[header.get(JAVA_INT, 0)],
                header.get(JAVA_LONG, 8),
                header.get(JAVA_LONG, 16),
                header.get(JAVA_INT, 4));
    }

    /** A rank has closed the group. If that is the world, the rank has ended. */
    static Address goodbye(long group) {
        return new Address(Kind.GOODBYE, group, 0, 0);
    }

    void writeTo(Packet packet) {
        packet.memory.set(JAVA_INT, 0, kind.ordinal());
        packet.memory.set(JAVA_INT, 4, phase);
        packet.memory.set(JAVA_LONG, 8, group);
        packet.memory.set(JAVA_LONG, 16, number);
    }
}
