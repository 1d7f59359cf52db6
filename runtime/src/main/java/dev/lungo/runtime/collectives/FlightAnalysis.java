package dev.lungo.runtime.collectives;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the flight recorders of a job's ranks show together. */
public final class FlightAnalysis {
    static final String JOB_PREFIX = "lungo-job-";

    private final Path job;
    private final NavigableMap<Integer, Flight> flights;
    private final Map<Long, Flight.Group> groups = new LinkedHashMap<>();
    private final Optional<Problems.Problem> first;

    private FlightAnalysis(Path job) {
        this.job = job;
        flights = FlightFolder.read(job);
        flights.values().forEach(flight -> flight.groups().forEach(group -> groups.putIfAbsent(group.id(), group)));
        // Ranks that are idle wait in a patient call, which is a problem only if there is no other.
        first = groups.values().stream()
                .flatMap(group -> Problems.in(flights, group).stream())
                .min(Comparator.comparing(Problems.Problem::patient).thenComparingLong(Problems.Problem::epochMicros));
    }

    /**
     * @param folder a job's, with the files of all its ranks, or one that holds jobs, of which the newest is read
     * @throws IllegalArgumentException if there are none, or one is damaged
     */
    public static FlightAnalysis of(Path folder) {
        return new FlightAnalysis(FlightFolder.jobIn(folder));
    }

    public Verdict verdict() {
        return first.map(Problems.Problem::verdict).orElse(Verdict.NO_PROBLEM);
    }

    /** The first problem, and where each rank was. */
    public String report() {
        StringBuilder text = new StringBuilder(
                first.map(problem -> Texts.capitalised(problem.text())).orElse("No problem was found."));
        text.append("\n\nWhere each rank of ").append(job).append(" was:");
        for (int rank = 0; rank < flights.firstEntry().getValue().size(); rank++) {
            Flight flight = flights.get(rank);
            text.append("\n  rank ")
                    .append(rank)
                    .append(
                            flight == null
                                    ? ": no file"
                                    : " (process %d on %s): %s"
                                            .formatted(flight.pid(), flight.host(), position(flight)));
        }
        return text.toString();
    }

    /**
     * Each collective, with the ranks side by side. The first row names the columns.
     *
     * @param ranks empty for all
     * @param groupNames empty for all
     */
    public List<List<String>> table(Set<Integer> ranks, Set<String> groupNames) {
        List<Integer> shown = flights.keySet().stream()
                .filter(rank -> ranks.isEmpty() || ranks.contains(rank))
                .toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.concat(Stream.of("group", "collective"), shown.stream().map(rank -> "rank " + rank))
                .toList());
        for (Flight.Group group : groups.values()) {
            if ((groupNames.isEmpty() || groupNames.contains(group.name()))
                    && !Collections.disjoint(group.ranks(), shown)) {
                Problems.collectives(flights, group)
                        .forEach((sequence, calls) -> rows.add(Stream.concat(
                                        Stream.of(group.name(), sequence.toString()),
                                        shown.stream()
                                                .map(calls::get)
                                                .map(call -> call == null
                                                        ? "-"
                                                        : call.signature() + ", " + Texts.lower(call.state())))
                                .toList()));
            }
        }
        return rows;
    }

    private static String position(Flight flight) {
        return flight.calls().stream()
                .filter(call -> call.state() != RecordedCall.State.COMPLETED)
                .findFirst()
                .map(call -> "in " + flight.describe(call))
                .orElseGet(() -> flight.calls().isEmpty()
                        ? "before its first call"
                        : "past " + flight.describe(flight.calls().getLast()));
    }
}
