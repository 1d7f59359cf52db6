package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.collectives.wire.Packet;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Moves a call's data, round by round. Each packet says what it was sent as, so a mismatch never reaches a buffer. */
final class Exchange implements Stage {
    private final DirectGroup group;
    private final Signature call;
    private final long number;
    private final List<Round> rounds;
    private final @Nullable Packet[] arrived;
    private int phase;
    private boolean sent;
    private int source = Signature.NONE;

    Exchange(DirectGroup group, Call call, long sequence) {
        this.group = group;
        this.call = call.signature;
        number = call.operation().isCollective() ? sequence : call.signature.tag();
        rounds = Rounds.of(call, group.rank(), group.size());
        arrived = new Packet[group.size()];
    }

    @Override
    public int source() {
        return source;
    }

    @Override
    public boolean advance(long nowNanos) {
        for (; phase < rounds.size(); phase++, sent = false) {
            Round round = rounds.get(phase);
            Address address = new Address(
                    call.operation().isCollective() ? Address.Kind.DATA : Address.Kind.POINT_TO_POINT,
                    group.id,
                    number,
                    phase);
            if (!sent) {
                send(round, address);
            }
            if (!(call.operation() == Operation.RECEIVE_ANY ? collectAny(round, address) : collect(round, address))) {
                return false;
            }
            deliver(round);
        }
        return true;
    }

    @Override
    public List<Integer> missing() {
        return IntStream.range(0, group.size())
                .filter(peer -> phase < rounds.size() && lacks(rounds.get(phase), peer))
                .mapToObj(group.ranks()::get)
                .toList();
    }

    private boolean lacks(Round round, int peer) {
        return peer != group.rank() && round.receives()[peer] != null && arrived[peer] == null;
    }

    private void send(Round round, Address address) {
        sent = true;
        for (List<Spec> specs : List.of(call.inputs(), call.outputs())) {
            for (Spec spec : specs) {
                if (spec.device() != Buffer.Device.CPU) {
                    throw new Fault("rank %d gave %s, but only the CPU's memory can be moved by this call and group"
                            .formatted(group.jobRank(), spec));
                }
            }
        }
        // Each rank begins with another peer, so that they do not all crowd one link.
        for (int step = 1; step < group.size(); step++) {
            int peer = (group.rank() + step) % group.size();
            MemorySegment data = round.sends()[peer];
            if (data != null) {
                group.endpoint.outbox.send(group.ranks().get(peer), address, note(round), data);
            }
        }
    }

    private boolean collect(Round round, Address address) {
        boolean complete = true;
        for (int peer = 0; peer < arrived.length; peer++) {
            if (lacks(round, peer)) {
                Packet packet =
                        group.endpoint.mailbox.take(address, group.ranks().get(peer));
                complete &= packet != null && accept(round, peer, packet);
            }
        }
        return complete;
    }

    private boolean collectAny(Round round, Address address) {
        Packet packet = group.endpoint.mailbox.take(address, Mailbox.ANY);
        return packet != null && accept(round, group.ranks().indexOf(packet.source), packet);
    }

    private boolean accept(Round round, int peer, Packet packet) {
        long note = packet.memory.get(JAVA_LONG, Address.NOTE_OFFSET);
        long bytes = requireNonNull(round.receives()[peer]).byteSize();
        if (note != note(round) || packet.payload().byteSize() != bytes) {
            throw new Fault("rank %d sent %s, but rank %d expected %s"
                    .formatted(
                            packet.source,
                            describe(note, packet.payload().byteSize()),
                            group.jobRank(),
                            describe(note(round), bytes)));
        }
        arrived[peer] = packet;
        source = peer;
        return true;
    }

    /** The operation, the type and the operator in a byte each, and the root above them. */
    private long note(Round round) {
        boolean collective = call.operation().isCollective();
        ReduceOp op = call.reduceOp();
        return (collective ? call.operation() : Operation.SEND).ordinal()
                | (round.type().ordinal() << 8)
                | ((op == null ? 0 : op.ordinal() + 1) << 16)
                | ((long) (collective ? call.peer() : Signature.NONE) << 32);
    }

    private static String describe(long note, long bytes) {
        DataType type = DataType.values()[(byte) (note >> 8)];
        int op = (byte) (note >> 16);
        Spec spec = new Spec(type, Buffer.Device.CPU, new long[] {bytes / type.bytes()});
        return new Fingerprint(
                        Operation.values()[(byte) note],
                        List.of(spec),
                        0,
                        (int) (note >> 32),
                        op == 0 ? null : ReduceOp.values()[op - 1],
                        new long[0],
                        new long[0])
                .toString();
    }

    private void deliver(Round round) {
        MemorySegment own = round.sends()[group.rank()];
        MemorySegment result = round.receives()[group.rank()];
        ReduceOp op = round.reduceOp();
        if (own != null && result != null) {
            // The result may be this rank's own part, so unless that comes first the first packet holds the sum.
            MemorySegment total = op == null || group.rank() == 0
                    ? copy(own, result)
                    : requireNonNull(arrived[0]).payload();
            for (int peer = 1; op != null && peer < arrived.length; peer++) {
                Reductions.fold(
                        total,
                        peer == group.rank()
                                ? own
                                : requireNonNull(arrived[peer]).payload(),
                        round.type(),
                        op);
            }
            var _ = copy(total, result);
        }
        for (int peer = 0; peer < arrived.length; peer++) {
            Packet packet = arrived[peer];
            if (packet != null) {
                if (op == null) {
                    requireNonNull(round.receives()[peer]).copyFrom(packet.payload());
                }
                packet.recycle();
                arrived[peer] = null;
            }
        }
    }

    private static MemorySegment copy(MemorySegment from, MemorySegment to) {
        return from.equals(to) ? to : to.copyFrom(from);
    }
}
