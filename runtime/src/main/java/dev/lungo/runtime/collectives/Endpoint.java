package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.collectives.wire.DeviceLink;
import dev.lungo.runtime.collectives.wire.Packet;
import dev.lungo.runtime.collectives.wire.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rank: its transport, its groups and their pending work. Whoever waits moves everything on; a thread of its own does
 * so now and then, for heartbeats, deadlines and work that nobody waits for. One lock guards it all.
 */
final class Endpoint {
    private static final long MILLISECOND = 1_000_000;

    /** Deadlines and heartbeats need no finer clock, and a spinning waiter should not pay for them. */
    private static final long TICK_NANOS = 5 * MILLISECOND;

    private static final long IDLE_NAP_NANOS = 25 * MILLISECOND;
    private static final long PAUSED_NANOS = 1000 * MILLISECOND;

    final Mailbox mailbox = new Mailbox();
    final FlightRecorder recorder;

    private final Transport transport;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Long, DirectGroup> groups = new LinkedHashMap<>();
    private final List<Work> pending = new ArrayList<>();

    /** Ended outside the lock, since their callbacks may do anything. */
    private final Queue<Runnable> endings = new ConcurrentLinkedQueue<>();

    /** Of groups that this rank has yet to join. */
    private final Map<Long, String> earlyFailures = new HashMap<>();

    private final Set<Long> closedGroups = new HashSet<>();
    private final Peers peers;
    private final Naps naps;
    private final Thread keeper;
    private final DirectGroup world;
    private @Nullable Work latest;
    private long lastTickNanos = System.nanoTime();
    private long nextBeatNanos = lastTickNanos;
    private volatile boolean attended;
    private volatile boolean leaving;
    private boolean closed;

    Endpoint(Transport transport, GroupOptions options, Path jobFolder) {
        this.transport = transport;
        recorder = new FlightRecorder(jobFolder, transport.rank(), transport.size(), options);
        peers = new Peers(transport.size(), lastTickNanos);
        naps = new Naps(transport);
        world = addGroup(
                DirectGroup.WORLD,
                "world",
                "all ranks",
                IntStream.range(0, transport.size()).boxed().toList(),
                options.timeoutNanos);
        keeper = Thread.ofPlatform()
                .name("lungo-rank-" + transport.rank())
                .daemon()
                .unstarted(this::keep);
        keeper.start();
    }

    static long heartbeatNanos(long timeoutNanos) {
        return Math.clamp(timeoutNanos / 8, IDLE_NAP_NANOS, 500 * MILLISECOND);
    }

    DirectGroup world() {
        return world;
    }

    int rank() {
        return transport.rank();
    }

    Stream<Integer> otherRanks() {
        return IntStream.range(0, transport.size())
                .filter(rank -> rank != rank())
                .boxed();
    }

    String backend() {
        return transport.name();
    }

    <T> T locked(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
            for (Runnable ending; !lock.isHeldByCurrentThread() && (ending = endings.poll()) != null; ) {
                ending.run();
                naps.wakeAll();
            }
        }
    }

    DirectGroup addGroup(long id, String name, String description, List<Integer> ranks, long timeoutNanos) {
        return locked(() -> {
            DirectGroup group = new DirectGroup(this, id, name, description, ranks, timeoutNanos);
            groups.put(id, group);
            Optional.ofNullable(earlyFailures.remove(id)).ifPresent(summary -> failHere(group, summary));
            return group;
        });
    }

    /** Under the lock. */
    Work start(Work work) {
        CollectiveException failure = work.group.failure;
        if (failure != null) {
            endings.add(() -> work.end(failure));
        } else {
            latest = work;
            pending.add(work);
            progress(true);
        }
        return work;
    }

    /** Under the lock. */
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

    /** Under the lock. Tells the other members too, unless the group had failed already. */
    void fail(DirectGroup group, String summary) {
        if (group.failure == null) {
            failHere(group, summary);
            Address address = new Address(Address.Kind.FAILURE, group.id, 0, 0);
            tell(group.ranks().stream(), address, MemorySegment.ofArray(summary.getBytes(UTF_8)));
        }
    }

    void driveUntil(BooleanSupplier isOver, DirectGroup group) {
        for (long sinceNanos = System.nanoTime(); !isOver.getAsBoolean(); ) {
            if (Thread.currentThread().isInterrupted()) {
                group.abort("its thread was interrupted");
            }
            if (locked(() -> progress(false))) {
                sinceNanos = System.nanoTime();
            } else if (!isOver.getAsBoolean()) {
                naps.take(System.nanoTime() - sinceNanos);
            }
        }
    }

    /** Under the lock. How often a rank had issued an operation by its latest heartbeat. */
    long heardCount(int rank, DirectGroup group, Operation operation) {
        long[] words = peers.beat(rank).groups().get(group.id);
        return words == null ? 0 : words[1 + operation.ordinal()];
    }

    /** Has the keeper follow the pending work closely, since nobody may wait for it. */
    void attend() {
        attended = true;
        LockSupport.unpark(keeper);
    }

    Health health(DirectGroup group) {
        return locked(() -> {
            progress(false);
            long now = System.nanoTime();
            peers.beat(rank(), heartbeat());
            peers.heard(rank(), now);
            return new Health(group.name(), group.id, group.ranks(), peers, now);
        });
    }

    void close(DirectGroup group) {
        boolean ends = locked(() -> {
            // A failure that has arrived must keep this rank's recorder.
            progress(false);
            if (leaving) {
                return false;
            }
            boolean endsRank = group.id == DirectGroup.WORLD;
            leaving |= endsRank;
            for (DirectGroup each : endsRank ? List.copyOf(groups.values()) : List.of(group)) {
                String summary = "group %s: rank %d closed it".formatted(each.name(), rank());
                if (pending.stream().anyMatch(work -> work.group == each)) {
                    fail(each, summary + " with calls pending");
                } else if (each.failure == null) {
                    each.failure = new CollectiveException(summary, "");
                }
                if (!endsRank && closedGroups.add(each.id)) {
                    tell(each.ranks().stream(), new Address(Address.Kind.GOODBYE, each.id, 0, 0), MemorySegment.NULL);
                    groups.remove(each.id);
                    mailbox.forget(each.id);
                }
            }
            return endsRank;
        });
        if (ends) {
            leave();
        }
    }

    private void leave() {
        LockSupport.unpark(keeper);
        var _ = locked(() -> {
            tell(
                    otherRanks(),
                    new Address(Address.Kind.HEARTBEAT, 0, 0, 0),
                    heartbeat().encode());
            tell(otherRanks(), new Address(Address.Kind.GOODBYE, 0, 0, 0), MemorySegment.NULL);
            return true;
        });
        // Transfers need both ends until they are over, and MPI can be ended only by all ranks together.
        long patience = naps.arePrompt() ? 0 : recorder.hasFailed() ? PAUSED_NANOS / 2 : world.timeoutNanos();
        boolean allLeft = false;
        for (long start = System.nanoTime();
                !allLeft && System.nanoTime() - start < patience;
                LockSupport.parkNanos(MILLISECOND / 5)) {
            allLeft = locked(() -> !progress(false) && peers.exits() == transport.size() - 1 && !transport.isBusy());
        }
        var _ = locked(() -> closed = true);
        transport.close(allLeft);
        recorder.close();
    }

    private void keep() {
        for (long sinceNanos = System.nanoTime(); !leaving; ) {
            boolean moved = locked(() -> {
                attended &= !pending.isEmpty();
                return progress(false);
            });
            if (!attended || moved) {
                sinceNanos = System.nanoTime();
            }
            if (attended) {
                naps.take(System.nanoTime() - sinceNanos);
            } else {
                LockSupport.parkNanos(this, locked(transport::isBusy) ? TICK_NANOS : IDLE_NAP_NANOS);
            }
        }
    }

    /** Says whether data has moved. */
    private boolean progress(boolean hasNewWork) {
        if (closed) {
            return false;
        }
        long now = System.nanoTime();
        boolean moved = false;
        try {
            List<Packet> failures = new ArrayList<>(0);
            for (Packet packet; (packet = transport.poll()) != null; ) {
                moved |= sort(packet, now, failures);
            }
            // A peer's abort can end this device's work early, with wrong data.
            failures.removeIf(this::failsDevice);
            // A device sends no packet when its work ends.
            if (moved || hasNewWork || awaitsDevice()) {
                advanceAll(now);
            }
            // Afterwards, so that work whose data came before the failure still gets it.
            failures.forEach(this::failAsTold);
            if (now - lastTickNanos >= TICK_NANOS) {
                tick(now);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            for (DirectGroup group : groups.values()) {
                fail(
                        group,
                        "group %s: the transport of rank %d failed: %s"
                                .formatted(group.name(), rank(), e.getMessage()));
            }
        }
        naps.noteBusy(transport.isBusy());
        return moved;
    }

    private boolean failsDevice(Packet failure) {
        DirectGroup group = groups.get(Address.of(failure).group());
        boolean linked = group != null && group.link != null;
        if (linked) {
            failAsTold(failure);
        }
        return linked;
    }

    private boolean awaitsDevice() {
        for (int i = 0; i < pending.size(); i++) {
            if (pending.get(i).exchange instanceof DeviceExchange) {
                return true;
            }
        }
        return false;
    }

    /** Says whether some work may want it. */
    private boolean sort(Packet packet, long now, List<Packet> failures) {
        peers.heard(packet.source, now);
        Address address = Address.of(packet);
        DirectGroup group = groups.get(address.group());
        switch (address.kind()) {
            case DATA, POINT_TO_POINT, MEETING -> {
                if (group == null ? !closedGroups.contains(address.group()) : group.failure == null) {
                    packet.arrivedNanos = now;
                    mailbox.put(address, packet);
                    return true;
                }
            }
            case FAILURE -> {
                failures.add(packet);
                return false;
            }
            case HEARTBEAT -> peers.beat(packet.source, Heartbeat.decode(packet.payload()));
            case GOODBYE -> {
                if (address.group() == DirectGroup.WORLD) {
                    peers.exit(packet.source);
                } else if (group != null) {
                    group.left.set(packet.source);
                }
            }
        }
        packet.recycle();
        return false;
    }

    private void advanceAll(long now) {
        for (int i = 0; i < pending.size(); ) {
            Work work = pending.get(i);
            try {
                if (advance(work, now)) {
                    pending.remove(i);
                    endings.add(() -> work.end(null));
                } else {
                    i++;
                }
            } catch (RuntimeException e) {
                String what = e instanceof Stage.Fault ? e.getMessage() : "on rank " + rank() + ": " + e;
                // A meeting knows better which call is at fault.
                fail(
                        work.group,
                        "group " + work.group.name() + ", " + (work.meeting == null ? work.title() + ": " : "") + what);
                i = 0;
            }
        }
    }

    private boolean advance(Work work, long now) {
        if (work.meeting != null && !work.meeting.advance(now)) {
            return false;
        }
        work.meeting = null;
        if (work.exchange != null) {
            recorder.reach(work.recordId, RecordedCall.State.STARTED);
            if (!work.exchange.advance(now)) {
                return false;
            }
            recorder.reach(work.recordId, RecordedCall.State.COMPLETED);
            work.group.counts[requireNonNull(work.call).operation().ordinal()] +=
                    work.timeoutNanos == Call.PATIENT ? 1 : 0;
            // A device has its own tracer.
            if (work.exchange instanceof Exchange) {
                CollectiveTracer.GLOBAL.add(work, work.exchange.source());
            }
        }
        return true;
    }

    private void tick(long now) {
        if (now - lastTickNanos > PAUSED_NANOS) {
            peers.forgive(now);
        }
        lastTickNanos = now;
        for (Work work : List.copyOf(pending)) {
            Stage stage = work.meeting != null ? work.meeting : requireNonNull(work.exchange);
            String late = work.group.failure == null ? Lateness.of(work, stage, peers, now) : null;
            if (late != null) {
                fail(work.group, late);
            }
        }
        if (now - nextBeatNanos >= 0 && !leaving) {
            nextBeatNanos = now
                    + heartbeatNanos(groups.values().stream()
                            .mapToLong(DirectGroup::timeoutNanos)
                            .min()
                            .orElseThrow());
            // A rank that is stopped takes nothing, and its heartbeats would pile up.
            tell(
                    otherRanks().filter(rank -> peers.silentNanos(rank, now) < 120 * PAUSED_NANOS),
                    new Address(Address.Kind.HEARTBEAT, 0, 0, 0),
                    heartbeat().encode());
        }
    }

    private Heartbeat heartbeat() {
        Map<Long, long[]> counts = new HashMap<>();
        groups.forEach((id, group) -> counts.put(
                id,
                LongStream.concat(LongStream.of(group.failure == null ? 0 : 1), Arrays.stream(group.counts))
                        .toArray()));
        Work work = pending.isEmpty() ? latest : pending.getFirst();
        String activity = work == null
                ? "before its first call"
                : (pending.isEmpty() ? "past " : "waiting in ") + work.title() + " of group " + work.group.name();
        return new Heartbeat(Host.NAME, Host.PID, activity, counts);
    }

    private void tell(Stream<Integer> ranks, Address address, MemorySegment payload) {
        ranks.filter(rank -> rank != rank() && !closed).forEach(rank -> {
            try {
                send(rank, address, 0, payload);
            } catch (IllegalStateException unreachable) {
                // Its silence will name it.
            }
        });
    }

    private void failAsTold(Packet packet) {
        String summary = new String(packet.payload().toArray(JAVA_BYTE), UTF_8);
        long id = Address.of(packet).group();
        DirectGroup group = groups.get(id);
        if (group == null && !closedGroups.contains(id)) {
            earlyFailures.putIfAbsent(id, summary);
        } else if (group != null && group.failure == null) {
            failHere(group, summary);
        } else if (!recorder.hasFailed()) {
            var _ = recorder.noteFailure();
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
        for (Work work : pending) {
            if (work.group == group) {
                endings.add(() -> work.end(failure));
            }
        }
        pending.removeIf(work -> work.group == group);
    }
}
