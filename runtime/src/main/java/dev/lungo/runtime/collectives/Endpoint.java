package dev.lungo.runtime.collectives;

import dev.lungo.runtime.collectives.wire.Packet;
import dev.lungo.runtime.collectives.wire.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One rank, and the threads that move it on. Whoever waits moves everything on; a thread of its own does so now and then,
 * for heartbeats, deadlines and work that nobody waits for. One lock guards it and all its parts.
 */
final class Endpoint {
    private static final long MILLISECOND = 1_000_000;

    /** Deadlines and heartbeats need no finer clock, and a spinning waiter should not pay for them. */
    private static final long TICK_NANOS = 5 * MILLISECOND;

    private static final long IDLE_NAP_NANOS = 25 * MILLISECOND;

    /** Ticks this far apart show that this process was itself stopped. */
    private static final long PAUSED_NANOS = 1000 * MILLISECOND;

    /** After a failure, the other ranks may never come to leave. */
    private static final long FAILED_LEAVE_NANOS = 500 * MILLISECOND;

    final Mailbox mailbox = new Mailbox();
    final Outbox outbox;
    final Peers peers;
    final Groups groups;
    final FlightRecorder recorder;

    private final Transport transport;
    private final ReentrantLock lock = new ReentrantLock();
    private final PendingWork pending = new PendingWork();
    private final Pulse pulse;
    private final Naps naps;
    private final Thread keeper;
    private final DirectGroup world;
    private long lastTickNanos = System.nanoTime();
    private volatile boolean attended;
    private volatile boolean leaving;

    Endpoint(Transport transport, GroupOptions options, Path jobFolder) {
        this.transport = transport;
        recorder = new FlightRecorder(jobFolder, transport.rank(), transport.size(), options);
        peers = new Peers(transport.size(), lastTickNanos);
        outbox = new Outbox(transport, peers);
        groups = new Groups(outbox, mailbox, pending, recorder);
        pulse = new Pulse(outbox, peers, groups, pending);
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

    DirectGroup world() {
        return world;
    }

    int rank() {
        return transport.rank();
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
            for (Runnable ending; !lock.isHeldByCurrentThread() && (ending = pending.nextEnding()) != null; ) {
                ending.run();
                naps.wakeAll();
            }
        }
    }

    void runLocked(Runnable work) {
        var _ = locked(() -> {
            work.run();
            return true;
        });
    }

    DirectGroup addGroup(long id, String name, String description, List<Integer> ranks, long timeoutNanos) {
        return locked(() -> {
            DirectGroup group = new DirectGroup(this, id, name, description, ranks, timeoutNanos);
            groups.add(group);
            return group;
        });
    }

    /** Under the lock. */
    Work start(Work work) {
        if (pending.add(work)) {
            progress(true);
        }
        return work;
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

    /** Has the keeper follow the pending work closely, since nobody may wait for it. */
    void attend() {
        attended = true;
        LockSupport.unpark(keeper);
    }

    Health health(DirectGroup group) {
        return locked(() -> {
            progress(false);
            long now = System.nanoTime();
            peers.beat(rank(), pulse.own());
            peers.heard(rank(), now);
            return new Health(group.name(), group.id, group.ranks(), peers, now);
        });
    }

    void close(DirectGroup group) {
        boolean endsRank = locked(() -> {
            // A failure that has arrived must keep this rank's recorder.
            progress(false);
            if (leaving) {
                return false;
            }
            if (group.id == DirectGroup.WORLD) {
                leaving = true;
                groups.closeAll();
            } else {
                groups.close(group);
            }
            return leaving;
        });
        if (endsRank) {
            leave();
        }
    }

    private void leave() {
        LockSupport.unpark(keeper);
        runLocked(() -> {
            pulse.beat(outbox.otherRanks());
            outbox.tell(outbox.otherRanks(), Address.goodbye(DirectGroup.WORLD), MemorySegment.NULL);
        });
        // Transfers need both ends until they are over, and MPI can be ended only by all ranks together.
        long patience = naps.arePrompt() ? 0 : recorder.hasFailed() ? FAILED_LEAVE_NANOS : world.timeoutNanos();
        boolean allLeft = false;
        for (long start = System.nanoTime();
                !allLeft && System.nanoTime() - start < patience;
                LockSupport.parkNanos(MILLISECOND / 5)) {
            allLeft = locked(() -> !progress(false) && peers.exits() == transport.size() - 1 && !transport.isBusy());
        }
        runLocked(outbox::close);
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
        if (outbox.isClosed()) {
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
            if (moved || hasNewWork || pending.awaitsDevice()) {
                pending.advanceAll(now);
            }
            // Afterwards, so that work whose data came before the failure still gets it.
            failures.forEach(groups::failAsTold);
            if (now - lastTickNanos >= TICK_NANOS) {
                tick(now);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            for (DirectGroup group : groups.all()) {
                group.fail("group %s: the transport of rank %d failed: %s"
                        .formatted(group.name(), rank(), e.getMessage()));
            }
        }
        naps.noteBusy(transport.isBusy());
        return moved;
    }

    private boolean failsDevice(Packet failure) {
        boolean onDevice = groups.isOnDevice(Address.of(failure).group());
        if (onDevice) {
            groups.failAsTold(failure);
        }
        return onDevice;
    }

    /** Says whether some work may want it. */
    private boolean sort(Packet packet, long now, List<Packet> failures) {
        peers.heard(packet.source, now);
        Address address = Address.of(packet);
        switch (address.kind()) {
            case DATA, POINT_TO_POINT, MEETING -> {
                if (groups.expectsPackets(address.group())) {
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
                } else {
                    groups.noteLeft(address.group(), packet.source);
                }
            }
        }
        packet.recycle();
        return false;
    }

    private void tick(long now) {
        if (now - lastTickNanos > PAUSED_NANOS) {
            peers.forgive(now);
        }
        lastTickNanos = now;
        pending.failLate(peers, now);
        if (!leaving) {
            pulse.beatIfDue(now);
        }
    }
}
