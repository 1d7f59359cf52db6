package dev.lungo.runtime.collectives;

import java.util.stream.Stream;

/** Sends a rank's heartbeats. Its endpoint's lock guards it. */
final class Pulse {
    private static final long SHORTEST_INTERVAL_NANOS = 25_000_000;
    private static final long LONGEST_INTERVAL_NANOS = 500_000_000;

    /** A rank that is stopped takes nothing, and heartbeats for it would pile up. */
    private static final long GIVE_UP_NANOS = 120_000_000_000L;

    private static final Address ADDRESS = new Address(Address.Kind.HEARTBEAT, DirectGroup.WORLD, 0, 0);

    private final Outbox outbox;
    private final Peers peers;
    private final Groups groups;
    private final PendingWork pending;
    private long nextBeatNanos = System.nanoTime();

    Pulse(Outbox outbox, Peers peers, Groups groups, PendingWork pending) {
        this.outbox = outbox;
        this.peers = peers;
        this.groups = groups;
        this.pending = pending;
    }

    static long intervalNanos(long timeoutNanos) {
        return Math.clamp(timeoutNanos / 8, SHORTEST_INTERVAL_NANOS, LONGEST_INTERVAL_NANOS);
    }

    Heartbeat own() {
        return Heartbeat.of(pending.activity(), groups.all());
    }

    void beatIfDue(long nowNanos) {
        if (nowNanos - nextBeatNanos >= 0) {
            long timeoutNanos = groups.all().stream()
                    .mapToLong(DirectGroup::timeoutNanos)
                    .min()
                    .orElseThrow();
            nextBeatNanos = nowNanos + intervalNanos(timeoutNanos);
            beat(outbox.otherRanks().filter(rank -> peers.silentNanos(rank, nowNanos) < GIVE_UP_NANOS));
        }
    }

    void beat(Stream<Integer> ranks) {
        outbox.tell(ranks, ADDRESS, own().encode());
    }
}
