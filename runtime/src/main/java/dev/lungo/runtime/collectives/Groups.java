package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.runtime.collectives.wire.DeviceLink;
import dev.lungo.runtime.collectives.wire.Packet;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The groups that a rank is in, and how each fails or closes on all its members. Its endpoint's lock guards it. */
final class Groups {
    private final Map<Long, DirectGroup> open = new LinkedHashMap<>();
    private final Set<Long> closed = new HashSet<>();

    /** Of groups that this rank has yet to join. */
    private final Map<Long, String> earlyFailures = new HashMap<>();

    private final Outbox outbox;
    private final Mailbox mailbox;
    private final PendingWork pending;
    private final FlightRecorder recorder;

    Groups(Outbox outbox, Mailbox mailbox, PendingWork pending, FlightRecorder recorder) {
        this.outbox = outbox;
        this.mailbox = mailbox;
        this.pending = pending;
        this.recorder = recorder;
    }

    void add(DirectGroup group) {
        open.put(group.id, group);
        Optional.ofNullable(earlyFailures.remove(group.id)).ifPresent(summary -> failHere(group, summary));
    }

    Collection<DirectGroup> all() {
        return open.values();
    }

    /** Whether a call may still want a packet of that group, which this rank may have yet to join. */
    boolean expectsPackets(long id) {
        DirectGroup group = open.get(id);
        return group == null ? !closed.contains(id) : group.failure == null;
    }

    boolean isOnDevice(long id) {
        DirectGroup group = open.get(id);
        return group != null && group.link != null;
    }

    void noteLeft(long id, int rank) {
        DirectGroup group = open.get(id);
        if (group != null) {
            group.left.set(rank);
        }
    }

    /** Tells the other members too, unless the group had failed already. */
    void fail(DirectGroup group, String summary) {
        if (group.failure == null) {
            failHere(group, summary);
            Address address = new Address(Address.Kind.FAILURE, group.id, 0, 0);
            outbox.tell(group.ranks().stream(), address, MemorySegment.ofArray(summary.getBytes(UTF_8)));
        }
    }

    void failAsTold(Packet packet) {
        String summary = new String(packet.payload().toArray(JAVA_BYTE), UTF_8);
        long id = Address.of(packet).group();
        DirectGroup group = open.get(id);
        if (group == null && !closed.contains(id)) {
            earlyFailures.putIfAbsent(id, summary);
        } else if (group != null && group.failure == null) {
            failHere(group, summary);
        } else if (!recorder.hasFailed()) {
            var _ = recorder.noteFailure();
        }
    }

    void close(DirectGroup group) {
        refuseCalls(group);
        if (closed.add(group.id)) {
            outbox.tell(group.ranks().stream(), Address.goodbye(group.id), MemorySegment.NULL);
            open.remove(group.id);
            mailbox.forget(group.id);
        }
    }

    /** As the rank ends, whose one goodbye stands for those of all its groups. */
    void closeAll() {
        open.values().forEach(this::refuseCalls);
    }

    private void refuseCalls(DirectGroup group) {
        String summary = "group %s: rank %d closed it".formatted(group.name(), outbox.rank());
        if (pending.hasAnyOf(group)) {
            fail(group, summary + " with calls pending");
        } else if (group.failure == null) {
            group.failure = new CollectiveException(summary, "");
        }
    }

    private void failHere(DirectGroup group, String summary) {
        CollectiveException failure = new CollectiveException(summary, recorder.noteFailure());
        group.failure = failure;
        mailbox.forget(group.id);
        DeviceLink link = group.link;
        if (link != null) {
            link.abort();
        }
        pending.endAllOf(group, failure);
    }
}
