package dev.lungo.runtime.collectives;

import dev.lungo.runtime.collectives.wire.Packet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Packets that have arrived and wait to be asked for, in the order of their arrival. */
final class Mailbox {
    static final int ANY = -1;

    private final Map<Address, Deque<Packet>> waiting = new HashMap<>();

    void put(Address address, Packet packet) {
        waiting.computeIfAbsent(address, _ -> new ArrayDeque<>(4)).add(packet);
    }

    @Nullable
    Packet take(Address address, int source) {
        Deque<Packet> packets = waiting.get(address);
        if (packets == null) {
            return null;
        }
        for (Iterator<Packet> each = packets.iterator(); each.hasNext(); ) {
            Packet packet = each.next();
            if (source == ANY || packet.source == source) {
                each.remove();
                if (packets.isEmpty()) {
                    waiting.remove(address);
                }
                return packet;
            }
        }
        return null;
    }

    void forget(long group) {
        waiting.keySet().removeIf(address -> address.group() == group);
    }
}
