package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.runtime.collectives.wire.Packet;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A monitored barrier on the side channel. Each rank brings some words to the first, which judges them and releases all
 * or none. Only the first enforces the timeout, so that nobody gives up before the culprit is known.
 */
final class Meeting implements Stage {
    /** How much longer the others wait before they name the first rank. */
    private static final long GRACE_NANOS = 1_000_000_000;

    private static final long RELEASE = 0;
    private static final long TELL_MORE = 1;

    /** What ranks bring to a meeting. */
    interface Subject {
        /** @param depth 0 at first, and one more each time that the judge asks for more */
        long[] words(int depth);

        /**
         * @param all by rank
         * @return false to ask for more
         * @throws Fault if the ranks disagree
         */
        boolean judge(SortedMap<Integer, long[]> all, int depth);
    }

    private final DirectGroup group;
    private final long number;
    private final Subject subject;
    private final boolean patient;
    private final boolean reportsAll;
    private final SortedMap<Integer, long[]> brought = new TreeMap<>();
    private int depth;
    private boolean arrived;
    private OptionalLong firstArrivalNanos = OptionalLong.empty();

    Meeting(DirectGroup group, Subject subject, boolean patient, boolean reportsAll) {
        this.group = group;
        this.subject = subject;
        this.patient = patient;
        this.reportsAll = reportsAll;
        number = group.nextMeeting();
    }

    @Override
    public boolean advance(long nowNanos) {
        while (true) {
            Address address = new Address(Address.Kind.MEETING, group.id, number, depth);
            long verdict = group.rank() == 0 ? judge(address) : attend(address);
            if (verdict != TELL_MORE) {
                return verdict == RELEASE;
            }
            depth++;
            arrived = false;
            brought.clear();
        }
    }

    /** The verdict, or -1 if there is none yet. */
    private long attend(Address address) {
        int first = group.ranks().getFirst();
        if (!arrived) {
            arrived = true;
            group.endpoint.outbox.send(first, address, patient ? 1 : 0, MemorySegment.ofArray(subject.words(depth)));
        }
        Packet answer = group.endpoint.mailbox.take(address, first);
        if (answer == null) {
            return -1;
        }
        long verdict = answer.memory.get(JAVA_LONG, Address.NOTE_OFFSET);
        answer.recycle();
        return verdict;
    }

    private long judge(Address address) {
        for (Packet packet; (packet = group.endpoint.mailbox.take(address, Mailbox.ANY)) != null; packet.recycle()) {
            brought.put(packet.source, packet.payload().toArray(JAVA_LONG));
            if (firstArrivalNanos.isEmpty() && packet.memory.get(JAVA_LONG, Address.NOTE_OFFSET) == 0) {
                firstArrivalNanos = OptionalLong.of(packet.arrivedNanos);
            }
        }
        if (brought.size() < group.size() - 1) {
            return -1;
        }
        brought.put(group.jobRank(), subject.words(depth));
        long verdict = subject.judge(brought, depth) ? RELEASE : TELL_MORE;
        for (int peer : group.ranks().subList(1, group.size())) {
            group.endpoint.outbox.send(peer, address, verdict, MemorySegment.NULL);
        }
        return verdict;
    }

    @Override
    public List<Integer> missing() {
        return group.rank() != 0
                ? List.of(group.ranks().getFirst())
                : group.ranks().stream()
                        .skip(1)
                        .filter(peer -> !brought.containsKey(peer))
                        .toList();
    }

    /** The first rank counts from whoever came first, so its verdict always precedes the others' patience. */
    @Override
    public long deadlineNanos(long startNanos, long timeoutNanos) {
        long earlierNanos = Math.max(0, startNanos - firstArrivalNanos.orElse(startNanos));
        return startNanos + timeoutNanos + (group.rank() == 0 ? -earlierNanos : GRACE_NANOS);
    }

    @Override
    public List<Integer> blamed(List<Integer> missing) {
        return reportsAll ? missing : missing.subList(0, 1);
    }
}
