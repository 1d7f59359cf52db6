package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.collectives.wire.DeviceLink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The group that moves the data. Its endpoint's lock guards all that changes. */
final class DirectGroup implements ProcessGroup, DeviceLink.Group {
    static final long WORLD = 0;
    static final int MAX_NAME_LENGTH = 64;

    private static final System.Logger LOG = System.getLogger("dev.lungo.runtime.collectives");

    final Endpoint endpoint;

    /** The same on every member, and different for every other group of the job. */
    final long id;

    final String description;
    final long[] counts = new long[Operation.values().length];
    final int recorderSlot;

    /** The ranks that have closed it. */
    final BitSet left = new BitSet();

    @Nullable
    CollectiveException failure;

    volatile @Nullable DeviceLink link;

    private final String name;
    private final List<Integer> ranks;
    private final int rank;
    private volatile long timeoutNanos;
    private long collectives;
    private long pointToPoints;
    private long meetings;
    private Schedule.Digest lastStep = Schedule.Digest.EMPTY;

    DirectGroup(Endpoint endpoint, long id, String name, String description, List<Integer> ranks, long timeoutNanos) {
        this.endpoint = endpoint;
        this.id = id;
        this.name = name;
        this.description = description;
        this.ranks = List.copyOf(ranks);
        this.timeoutNanos = timeoutNanos;
        rank = ranks.indexOf(endpoint.rank());
        recorderSlot = endpoint.recorder.addGroup(id, name, description, ranks);
    }

    @Override
    public Work issue(Call call) {
        return issue(call, false).launched();
    }

    @Override
    public void attach(DeviceLink device) {
        endpoint.runLocked(() -> {
            link = device;
            if (failure != null) {
                device.abort();
            }
        });
    }

    @Override
    public void repeat(Call call) {
        var _ = requireNonNull(link).enqueue(moves -> DeviceExchange.describe(call, this, moves));
    }

    Work issue(Call call, boolean strict) {
        return endpoint.locked(() -> {
            boolean collective = call.operation().isCollective();
            long sequence = collective ? collectives++ : pointToPoints++;
            Work work = new Work(this, call, sequence, call.timeoutNanos == 0 ? timeoutNanos : call.timeoutNanos);
            if (failure == null) {
                // A patient call counts at its end, so that idle ranks do not look out of step.
                counts[call.operation().ordinal()] += call.timeoutNanos == Call.PATIENT ? 0 : 1;
                work.recordId = endpoint.recorder.record(
                        recorderSlot,
                        call,
                        collective ? sequence : collectives,
                        pointToPoints - (collective ? 0 : 1),
                        work.timeoutNanos);
            }
            if (isSound(call, sequence)) {
                if (call.operation() == Operation.MONITORED_BARRIER || (strict && collective)) {
                    LOG.log(
                            System.Logger.Level.TRACE,
                            () -> "group " + name + ", collective " + sequence + ": "
                                    + Fingerprint.of(call.signature, sequence, size()));
                    work.meeting = new Meeting(
                            this,
                            new Schedule(call.signature, sequence, size()),
                            call.timeoutNanos == Call.PATIENT,
                            call.signature.tag() != Signature.REPORTS_FIRST);
                }
                DeviceLink device = link;
                work.exchange = device != null && DeviceExchange.suits(call)
                        ? new DeviceExchange(this, device, call)
                        : new Exchange(this, call, sequence);
            }
            return endpoint.start(work);
        });
    }

    Work checkStep(List<Call> calls) {
        return endpoint.locked(() -> {
            Work work = new Work(this, null, collectives, timeoutNanos);
            if (!repeatsLastStep(calls)
                    && IntStream.range(0, calls.size()).allMatch(i -> isSound(calls.get(i), collectives + i))) {
                lastStep = Schedule.Digest.of(
                        calls.stream().map(call -> call.signature).toList(), rank, size());
            }
            work.meeting = new Meeting(this, new Schedule(lastStep, collectives, size()), false, true);
            return endpoint.start(work);
        });
    }

    @SuppressWarnings("ReferenceEquality") // Equal calls that were made afresh are just digested again.
    private boolean repeatsLastStep(List<Call> calls) {
        boolean same = calls.size() == lastStep.calls().size();
        for (int i = 0; same && i < calls.size(); i++) {
            same = calls.get(i).signature == lastStep.calls().get(i);
        }
        return same;
    }

    /** A call that is wrong in itself fails the group too, since the others would wait for it. */
    private boolean isSound(Call call, long sequence) {
        String fault = Rules.fault(call.signature, rank, size());
        if (fault != null) {
            fail("group %s, %s: rank %d called %s, but %s"
                    .formatted(name, new Work(this, call, sequence, 0).title(), jobRank(), call, fault));
        }
        return failure == null;
    }

    /** Under the lock. It fails on every member. */
    void fail(String summary) {
        endpoint.groups.fail(this, summary);
    }

    long nextMeeting() {
        return meetings++;
    }

    int jobRank() {
        return endpoint.rank();
    }

    long timeoutNanos() {
        return timeoutNanos;
    }

    @Override
    public ProcessGroup split(String name, int colour) {
        return split(name, colour, this);
    }

    /** @param through this group, or a wrapper of it */
    DirectGroup split(String newName, int colour, ProcessGroup through) {
        if (newName.isEmpty() || newName.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException("A group's name must have 1 to " + MAX_NAME_LENGTH + " characters.");
        }
        int[] colours = new int[size()];
        Work work = through.issue(
                Call.allGatherFlat(Buffer.of(colours), Buffer.of(colour)).labelled("split into " + newName));
        work.await();
        List<Integer> members = IntStream.range(0, size())
                .filter(peer -> colours[peer] == colour)
                .mapToObj(ranks::get)
                .toList();
        long newId = Fingerprint.mix(Fingerprint.mix(id, work.sequence), colour);
        return endpoint.addGroup(newId, newName, "colour " + colour + " of " + name, members, timeoutNanos);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String backend() {
        DeviceLink device = link;
        return device == null ? endpoint.backend() : device.name();
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return ranks.size();
    }

    @Override
    public List<Integer> ranks() {
        return ranks;
    }

    @Override
    public long sequenceNumber() {
        return endpoint.locked(() -> collectives);
    }

    @Override
    public Duration timeout() {
        return Duration.ofNanos(timeoutNanos);
    }

    @Override
    public void setTimeout(Duration timeout) {
        timeoutNanos = GroupOptions.nanos(timeout);
    }

    @Override
    public void abort(String reason) {
        endpoint.runLocked(() -> fail("group %s: rank %d aborted: %s".formatted(name, jobRank(), reason)));
    }

    @Override
    public Health health() {
        return endpoint.health(this);
    }

    @Override
    public Path dump(boolean unfinishedOnly) {
        return endpoint.locked(() -> endpoint.recorder.dump(unfinishedOnly));
    }

    @Override
    public void close() {
        endpoint.close(this);
    }
}
