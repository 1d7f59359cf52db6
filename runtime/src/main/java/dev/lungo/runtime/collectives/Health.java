package dev.lungo.runtime.collectives;

import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A group's ranks at one moment, by their heartbeats. */
public final class Health {
    /** From the best to the worst. More may be added. */
    public enum State {
        OK,
        /** Counts differ. That is usual while calls are issued, and matters only if they do not move. */
        MISMATCH,
        /** A rank has been silent for 5 s. */
        INCOMPLETE,
        FAILED,
        /** A rank has exited, or been silent for 60 s. */
        DEAD
    }

    /** One rank, as its latest heartbeat shows it. */
    public sealed interface Member {
        /** As the whole job numbers it. */
        int rank();

        String host();

        long pid();

        State state();

        /** Since anything was last heard from it. */
        Duration silence();

        /** The call that it waits in, or else its latest. For people to read. */
        String activity();

        /** How often it has issued each operation in this group, without those that it never has. */
        Map<Operation, Long> counts();
    }

    private record Heard(
            int rank,
            String host,
            long pid,
            State state,
            Duration silence,
            String activity,
            Map<Operation, Long> counts)
            implements Member {}

    private static final long INCOMPLETE_NANOS = 5_000_000_000L;
    private static final long DEAD_NANOS = 60_000_000_000L;
    private static final int MAX_LISTED = 10;

    private final String group;
    private final List<Member> members;

    Health(String group, long id, List<Integer> ranks, Peers peers, long nowNanos) {
        this.group = group;
        members = ranks.stream().map(rank -> member(rank, id, peers, nowNanos)).toList();
    }

    private static Member member(int rank, long id, Peers peers, long nowNanos) {
        Heartbeat beat = peers.beat(rank);
        Map<Operation, Long> counts = new EnumMap<>(Operation.class);
        for (Operation operation : Operation.values()) {
            if (beat.count(id, operation) > 0) {
                counts.put(operation, beat.count(id, operation));
            }
        }
        long silent = peers.silentNanos(rank, nowNanos);
        State state = peers.hasExited(rank) || silent > DEAD_NANOS
                ? State.DEAD
                : silent > INCOMPLETE_NANOS ? State.INCOMPLETE : beat.hasFailed(id) ? State.FAILED : State.OK;
        return new Heard(
                rank,
                beat.host(),
                beat.pid(),
                state,
                Duration.ofNanos(silent),
                beat.activity(),
                Collections.unmodifiableMap(counts));
    }

    public String group() {
        return group;
    }

    public State state() {
        State worst = members.stream()
                .map(Member::state)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return worst == State.OK && sides().size() > 1 ? State.MISMATCH : worst;
    }

    public List<Member> members() {
        return members;
    }

    /** Ranks with the same state and counts share a line, and a small minority is listed one by one. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("group " + group + ": " + state());
        for (Map.Entry<String, List<Integer>> side : sides()) {
            List<Integer> ranks = side.getValue();
            text.append("\n  ").append(Texts.ranks(ranks)).append(": ").append(side.getKey());
            if (4 * ranks.size() <= members.size() && ranks.size() <= MAX_LISTED) {
                members.stream()
                        .filter(member -> ranks.contains(member.rank()))
                        .forEach(member -> text.append("\n    rank %d is process %d on %s, last %s"
                                .formatted(member.rank(), member.pid(), member.host(), member.activity())));
            }
        }
        return text.toString();
    }

    private List<Map.Entry<String, List<Integer>>> sides() {
        SortedMap<Integer, String> shown = new TreeMap<>();
        for (Member member : members) {
            Map<Operation, Long> collectives = new TreeMap<>(member.counts());
            collectives.keySet().removeIf(operation -> !operation.isCollective());
            shown.put(member.rank(), member.state() + " " + collectives);
        }
        return Texts.byValue(shown);
    }
}
