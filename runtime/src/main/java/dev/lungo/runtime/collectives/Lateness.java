package dev.lungo.runtime.collectives;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a wait has gone on too long, and whose fault that is. */
final class Lateness {
    private static final long MILLISECOND = 1_000_000;
    private static final int MAX_DESCRIBED = 16;

    private Lateness() {}

    /** The error, or null while there is hope. */
    static @Nullable String of(Work work, Stage stage, Peers peers, long nowNanos) {
        boolean patient = work.timeoutNanos == Call.PATIENT;
        long timeoutNanos = patient ? work.group.timeoutNanos() : work.timeoutNanos;
        List<Integer> missing = stage.missing();
        List<Integer> exited = missing.stream()
                .filter(rank -> peers.hasExited(rank) || work.group.left.get(rank))
                .toList();
        boolean anyWillDo = work.call != null && work.call.operation() == Operation.RECEIVE_ANY;
        String what;
        List<Integer> blamed;
        if (anyWillDo ? exited.size() == missing.size() : !exited.isEmpty()) {
            blamed = exited;
            what = exited.isEmpty() ? "there is no other rank" : Texts.ranks(exited) + " exited before arriving";
        } else {
            boolean passed = !patient && hasPassed(work, stage, peers.resumedNanos(), nowNanos);
            blamed = patient
                    ? missing.stream()
                            .filter(rank -> peers.silentNanos(rank, nowNanos) > timeoutNanos)
                            .toList()
                    : passed ? missing : List.of();
            if (!blamed.isEmpty()) {
                blamed = stage.blamed(blamed);
                what = "%s did not arrive within %d ms".formatted(Texts.ranks(blamed), timeoutNanos / MILLISECOND);
            } else if (passed && stage instanceof DeviceExchange) {
                what = "every rank issued it, but the device did not finish it within %d ms"
                        .formatted(timeoutNanos / MILLISECOND);
            } else {
                return null;
            }
        }
        // A rank that is late may itself be waiting for one that is lost.
        long silenceNanos = Math.max(timeoutNanos / 2, 2 * Pulse.intervalNanos(timeoutNanos));
        Stream<Integer> lost = work.group
                .endpoint
                .outbox
                .otherRanks()
                .filter(rank -> !peers.hasExited(rank) && peers.silentNanos(rank, nowNanos) > silenceNanos);
        return "group %s, %s: %s".formatted(work.group.name(), work.title(), what)
                + Stream.concat(lost, blamed.stream())
                        .distinct()
                        .limit(MAX_DESCRIBED)
                        .map(rank -> ". " + peers.describe(rank, nowNanos, silenceNanos))
                        .collect(Collectors.joining());
    }

    /** A job that was paused as a whole gets its timeout anew. */
    private static boolean hasPassed(Work work, Stage stage, long resumedNanos, long nowNanos) {
        long startNanos = work.startNanos + Math.max(0, resumedNanos - work.startNanos);
        return nowNanos - resumedNanos >= work.timeoutNanos
                && nowNanos - stage.deadlineNanos(startNanos, work.timeoutNanos) >= 0;
    }
}
