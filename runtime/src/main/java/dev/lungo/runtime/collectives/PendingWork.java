package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A rank's calls that have yet to end, in the order of their issue. Its endpoint's lock guards all but the endings. */
final class PendingWork {
    private final List<Work> pending = new ArrayList<>();

    /** Run outside the lock, since their callbacks may do anything. */
    private final Queue<Runnable> endings = new ConcurrentLinkedQueue<>();

    private @Nullable Work latest;

    /** Says whether it is pending. If its group has failed, it ends instead. */
    boolean add(Work work) {
        CollectiveException failure = work.group.failure;
        if (failure != null) {
            endings.add(() -> work.end(failure));
            return false;
        }
        latest = work;
        pending.add(work);
        return true;
    }

    boolean isEmpty() {
        return pending.isEmpty();
    }

    boolean hasAnyOf(DirectGroup group) {
        return pending.stream().anyMatch(work -> work.group == group);
    }

    boolean awaitsDevice() {
        for (int i = 0; i < pending.size(); i++) {
            if (pending.get(i).exchange instanceof DeviceExchange) {
                return true;
            }
        }
        return false;
    }

    void advanceAll(long nowNanos) {
        for (int i = 0; i < pending.size(); ) {
            Work work = pending.get(i);
            try {
                if (work.advance(nowNanos)) {
                    pending.remove(i);
                    endings.add(() -> work.end(null));
                } else {
                    i++;
                }
            } catch (RuntimeException e) {
                DirectGroup group = work.group;
                String what = e instanceof Stage.Fault ? e.getMessage() : "on rank " + group.jobRank() + ": " + e;
                // A meeting knows better which call is at fault.
                group.fail("group " + group.name() + ", " + (work.meeting == null ? work.title() + ": " : "") + what);
                // That has taken all of the group's work out of the list.
                i = 0;
            }
        }
    }

    void failLate(Peers peers, long nowNanos) {
        for (Work work : List.copyOf(pending)) {
            Stage stage = work.meeting != null ? work.meeting : requireNonNull(work.exchange);
            String late = work.group.failure == null ? Lateness.of(work, stage, peers, nowNanos) : null;
            if (late != null) {
                work.group.fail(late);
            }
        }
    }

    void endAllOf(DirectGroup group, CollectiveException failure) {
        for (Work work : pending) {
            if (work.group == group) {
                endings.add(() -> work.end(failure));
            }
        }
        pending.removeIf(work -> work.group == group);
    }

    /** For any thread that has let go of the lock. */
    @Nullable
    Runnable nextEnding() {
        return endings.poll();
    }

    /** What the rank is doing, to follow "was last" in an error. */
    String activity() {
        Work work = pending.isEmpty() ? latest : pending.getFirst();
        return work == null
                ? "before its first call"
                : (pending.isEmpty() ? "past " : "waiting in ") + work.title() + " of group " + work.group.name();
    }
}
