package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.collectives.wire.DeviceLink;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Hands a call to its group's device link, and waits for the device. Only the issuing thread may queue it. */
final class DeviceExchange implements Stage {
    private static final long UNQUEUED = Long.MIN_VALUE;

    private final DirectGroup group;
    private final DeviceLink link;
    private final Call call;

    /** How many calls of its operation the group has had, with this one. */
    private final long count;

    private volatile boolean cleared;
    private volatile long ticket = UNQUEUED;

    DeviceExchange(DirectGroup group, DeviceLink link, Call call) {
        this.group = group;
        this.link = link;
        this.call = call;
        count = group.counts[call.operation().ordinal()] + (call.timeoutNanos == Call.PATIENT ? 1 : 0);
    }

    /** A device matches sends by their order alone, so nothing could check a point-to-point call. */
    static boolean suits(Call call) {
        List<Spec> in = call.signature.inputs();
        List<Spec> out = call.signature.outputs();
        return call.operation().isCollective()
                && !(in.isEmpty() && out.isEmpty())
                && Stream.concat(in.stream(), out.stream()).allMatch(spec -> spec.device() != Buffer.Device.CPU);
    }

    /** Outside the endpoint's lock. A device cannot take a call back, so this waits for a strict check's verdict. */
    void launch(Work work) {
        group.endpoint.driveUntil(() -> cleared || work.isDone(), group);
        onLink(() -> {
            if (!work.isDone()) {
                ticket = link.enqueue(moves -> describe(call, group, moves));
            }
        });
    }

    void awaitDevice(Work work) {
        onLink(() -> {
            if (!work.isDone() && !link.hasEnded(ticket)) {
                link.await();
            }
        });
    }

    @Override
    public boolean advance(long nowNanos) {
        cleared = true;
        return ticket != UNQUEUED && link.hasEnded(ticket);
    }

    /** The device does not say whom it waits for, but heartbeats tell who has not issued the call. */
    @Override
    public List<Integer> missing() {
        Peers peers = group.endpoint.peers;
        return group.ranks().stream()
                .filter(rank -> rank != group.jobRank() && peers.beat(rank).count(group.id, call.operation()) < count)
                .toList();
    }

    static void describe(Call call, DirectGroup group, DeviceLink.Moves moves) {
        if (call.operation() == Operation.ALLREDUCE || call.operation() == Operation.ALLREDUCE_COALESCED) {
            call.inputs.stream()
                    .filter(data -> data.memory.byteSize() > 0)
                    .forEach(data ->
                            moves.allReduce(data.memory, data.spec.type(), requireNonNull(call.signature.reduceOp())));
            return;
        }
        for (Round round : Rounds.of(call, group.rank(), group.size())) {
            for (int peer = 0; peer < group.size(); peer++) {
                describe(round, peer, peer == group.rank(), moves);
            }
        }
    }

    private static void describe(Round round, int peer, boolean isOwn, DeviceLink.Moves moves) {
        MemorySegment sent = Objects.requireNonNullElse(round.sends()[peer], MemorySegment.NULL);
        MemorySegment received = Objects.requireNonNullElse(round.receives()[peer], MemorySegment.NULL);
        ReduceOp op = round.reduceOp();
        if (op != null) {
            if (sent.byteSize() > 0) {
                moves.reduce(sent, received, round.type(), op, peer);
            }
        } else if (!isOwn || sent.address() != received.address()) {
            if (sent.byteSize() > 0) {
                moves.send(sent, peer);
            }
            if (received.byteSize() > 0) {
                moves.receive(received, peer);
            }
        }
    }

    private void onLink(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            group.abort("%s failed in %s: %s".formatted(call, link.name(), e.getMessage()));
        }
    }
}
