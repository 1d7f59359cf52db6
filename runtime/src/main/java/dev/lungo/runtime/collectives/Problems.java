package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lines ranks' recorders up, and finds what went wrong. */
final class Problems {
    /** @param epochMicros when the first rank issued the call */
    record Problem(Verdict verdict, boolean patient, long epochMicros, String text) {}

    private final NavigableMap<Integer, Flight> flights;
    private final Flight.Group group;
    private final List<Problem> found = new ArrayList<>();

    private Problems(NavigableMap<Integer, Flight> flights, Flight.Group group) {
        this.flights = flights;
        this.group = group;
    }

    static List<Problem> in(NavigableMap<Integer, Flight> flights, Flight.Group group) {
        Problems problems = new Problems(flights, group);
        collectives(flights, group).entrySet().stream()
                .flatMap(row -> problems.inCollective(row.getKey(), row.getValue()).stream())
                .findFirst()
                .ifPresent(problems.found::add);
        problems.matchPointToPoint();
        return problems.found;
    }

    /** By sequence number, and then by rank. */
    static NavigableMap<Long, NavigableMap<Integer, RecordedCall>> collectives(
            NavigableMap<Integer, Flight> flights, Flight.Group group) {
        NavigableMap<Long, NavigableMap<Integer, RecordedCall>> rows = new TreeMap<>();
        flights.forEach((rank, flight) -> flight.calls().stream()
                .filter(call -> call.group() == group.id()
                        && call.isCollective()
                        && group.ranks().contains(rank))
                .forEach(call -> rows.computeIfAbsent(call.collectiveSequence(), _ -> new TreeMap<>())
                        .put(rank, call)));
        return rows;
    }

    private Optional<Problem> inCollective(long sequence, NavigableMap<Integer, RecordedCall> calls) {
        List<Integer> absent =
                group.ranks().stream().filter(rank -> !calls.containsKey(rank)).toList();
        List<Integer> missing = absent.stream()
                .filter(rank -> flights.containsKey(rank) && lastIssued(rank) < sequence)
                .toList();
        boolean unfinished = calls.values().stream().anyMatch(call -> call.state() != RecordedCall.State.COMPLETED);
        if (!missing.isEmpty()) {
            return problem(Verdict.MISSING_RANKS, calls, Texts.ranks(missing) + " never issued it");
        } else if (!absent.isEmpty()) {
            // The others have no file, or their rings have moved on.
            boolean uneven = calls.values().stream()
                    .anyMatch(call -> call.signature().operation().name().startsWith("ALLTOALL"));
            return !unfinished
                    ? Optional.empty()
                    : problem(
                            uneven ? Verdict.UNDECIDED : Verdict.MISSING_RANKS,
                            calls,
                            "there is no record of it from " + Texts.ranks(absent));
        }
        NavigableMap<Integer, Fingerprint> fingerprints = new TreeMap<>();
        for (Map.Entry<Integer, RecordedCall> each : calls.entrySet()) {
            if (each.getValue().whole()) {
                Signature signature = each.getValue().signature();
                String fault = Rules.fault(
                        signature,
                        group.ranks().indexOf(each.getKey()),
                        group.ranks().size());
                if (fault != null) {
                    return problem(Verdict.SIZE_MISMATCH, calls, "on rank " + each.getKey() + ", " + fault);
                }
                fingerprints.put(
                        each.getKey(),
                        Fingerprint.of(signature, sequence, group.ranks().size()));
            }
        }
        Optional<Mismatch> mismatch =
                fingerprints.size() == calls.size() ? Mismatch.among(fingerprints) : Optional.empty();
        if (mismatch.isPresent()) {
            return problem(
                    Verdict.valueOf(mismatch.get().kind() + "_MISMATCH"),
                    calls,
                    mismatch.get().text());
        }
        boolean statesDiffer =
                calls.values().stream().map(RecordedCall::state).distinct().count() > 1;
        return !unfinished
                ? Optional.empty()
                : problem(
                        statesDiffer ? Verdict.STATE_MISMATCH : Verdict.UNDECIDED,
                        calls,
                        statesDiffer
                                ? "some ranks got further than others"
                                : "all ranks agree on it, but none finished it");
    }

    private long lastIssued(int rank) {
        return requireNonNull(flights.get(rank))
                .group(group.id())
                .map(own -> own.latest()[0])
                .orElse(-1L);
    }

    /** Pairs can be counted off only while every ring still has its first entry. */
    private void matchPointToPoint() {
        boolean complete = group.ranks().stream()
                .map(flights::get)
                .allMatch(flight -> flight != null
                        && (flight.calls().isEmpty()
                                || flight.calls().getLast().id()
                                        == flight.calls().size() - 1));
        for (int receiver = 0; receiver < group.ranks().size(); receiver++) {
            int to = receiver;
            List<RecordedCall> receives = pointToPoint(to)
                    .filter(call -> call.signature().operation() != Operation.SEND)
                    .collect(Collectors.toCollection(ArrayList::new));
            for (int sender = 0; complete && sender < group.ranks().size(); sender++) {
                int from = sender;
                pointToPoint(from)
                        .filter(call -> call.signature().operation() == Operation.SEND
                                && call.signature().peer() == to)
                        .forEach(send -> match(from, send, to, receives));
            }
            receives.stream()
                    .filter(call -> call.state() != RecordedCall.State.COMPLETED)
                    .forEach(call -> problem(
                                    Verdict.MISSING_RANKS,
                                    new TreeMap<>(Map.of(group.ranks().get(to), call)),
                                    "nothing was sent to it")
                            .ifPresent(found::add));
        }
        IntStream.range(0, group.ranks().size()).forEach(this::reportSendsToNobody);
    }

    private void reportSendsToNobody(int sender) {
        pointToPoint(sender)
                .filter(call -> call.signature().operation() == Operation.SEND
                        && (call.signature().peer() < 0
                                || call.signature().peer() >= group.ranks().size()))
                .forEach(send -> problem(
                                Verdict.MISSING_RANKS,
                                new TreeMap<>(Map.of(group.ranks().get(sender), send)),
                                "its peer is not in the group")
                        .ifPresent(found::add));
    }

    private void match(int from, RecordedCall send, int to, List<RecordedCall> receives) {
        Optional<RecordedCall> receive = Stream.of(from, Signature.NONE)
                .flatMap(peer -> receives.stream()
                        .filter(call -> call.signature().peer() == peer
                                && call.signature().tag() == send.signature().tag()))
                .findFirst();
        NavigableMap<Integer, RecordedCall> both =
                new TreeMap<>(Map.of(group.ranks().get(from), send));
        receive.ifPresent(call -> {
            receives.remove(call);
            both.put(group.ranks().get(to), call);
        });
        Spec sent = send.signature().inputs().getFirst();
        Spec expected =
                receive.map(call -> call.signature().outputs().getFirst()).orElse(null);
        if (expected == null || (expected.type() == sent.type() && expected.elements() != sent.elements())) {
            problem(Verdict.SIZE_MISMATCH, both, "a send has no receive with the same ends and size")
                    .ifPresent(found::add);
        } else if (expected.type() != sent.type()) {
            problem(Verdict.TYPE_MISMATCH, both, "a send and its receive differ in type")
                    .ifPresent(found::add);
        }
    }

    private Stream<RecordedCall> pointToPoint(int member) {
        return Optional.ofNullable(flights.get(group.ranks().get(member))).map(Flight::calls).orElse(List.of()).stream()
                .filter(call -> call.group() == group.id() && !call.isCollective());
    }

    private Optional<Problem> problem(Verdict verdict, NavigableMap<Integer, RecordedCall> calls, String what) {
        RecordedCall first = calls.values().stream()
                .min(Comparator.comparingLong(call -> call.epochMicros()[0]))
                .orElseThrow();
        StringBuilder text = new StringBuilder(
                "%s in group %s: %s".formatted(Texts.lower(verdict).replace('_', ' '), group.name(), what));
        NavigableMap<Integer, String> shown = new TreeMap<>();
        calls.forEach((rank, call) -> shown.put(
                rank,
                call + call.stack().stream().map(frame -> "\n      at " + frame).collect(Collectors.joining())));
        Texts.byValue(shown)
                .forEach(side -> text.append("\n  ")
                        .append(Texts.ranks(side.getValue()))
                        .append(": ")
                        .append(side.getKey()));
        return Optional.of(new Problem(verdict, first.timeoutMillis() < 0, first.epochMicros()[0], text.toString()));
    }
}
