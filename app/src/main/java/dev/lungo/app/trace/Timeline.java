package dev.lungo.app.trace;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The slices that a page draws. A browser cannot hold millions, so of a longer trace it gets the longest. */
final class Timeline {
    private static final int MAX_SLICES = 100_000;
    /** Arguments that differ for every slice, and mean nothing to a reader. */
    private static final Set<String> HIDDEN = Set.of(
            "External id",
            "correlation",
            "run",
            "device",
            "stream",
            "thread",
            "Ev Idx",
            "Record function id",
            Event.RANK);

    private record LaneId(String pid, String tid) {}

    private record Slice(int lane, long startNanos, long nanos, int name, int details, Event.Kind kind) {}

    private final long fromNanos;
    private final long toNanos;
    private final PriorityQueue<Slice> longest = new PriorityQueue<>(Comparator.comparingLong(Slice::nanos));
    private final Tallies<LaneId, LaneId> lanes = new Tallies<>(new LaneId("", Tallies.OTHERS), id -> id);
    private final Tallies<String, String> names = new Tallies<>(Tallies.OTHERS, name -> name);
    private final Tallies<String, String> details = new Tallies<>("", text -> text);
    private final Map<Object, String> labels = new HashMap<>();
    private long firstNanos = Long.MAX_VALUE;
    private long leftOut;

    Timeline(long fromNanos, long toNanos) {
        this.fromNanos = fromNanos;
        this.toNanos = toNanos;
    }

    /** The spans over whole threads add nothing to a picture of those threads. */
    static boolean shows(Event event) {
        return event.isSlice() && !event.text("cat").equals("Trace");
    }

    void add(Event event) {
        if (event.text("ph").equals("M") && labels.size() < Tallies.MAX_KEYS) {
            switch (event.name()) {
                case "process_name" -> labels.put(lane(event).pid(), Tallies.shorten(event.textArgument("name")));
                case "thread_name" -> labels.put(lane(event), Tallies.shorten(event.textArgument("name")));
                default -> {}
            }
        }
        if (!shows(event)) {
            return;
        }
        firstNanos = Math.min(firstNanos, event.startNanos());
        if (event.endNanos() < fromNanos || event.startNanos() > toNanos) {
            return;
        }
        if (longest.size() == MAX_SLICES) {
            leftOut++;
            if (event.nanos() <= longest.element().nanos()) {
                return;
            }
            longest.remove();
        }
        longest.add(new Slice(
                lanes.number(lane(event)),
                event.startNanos(),
                event.nanos(),
                names.number(Tallies.shorten(event.name())),
                details.number(describe(event)),
                event.kind()));
    }

    /** Each slice is five numbers: start, length, name, details and kind. Times are nanoseconds from the first event. */
    Map<String, Object> data() {
        Map<Integer, List<Slice>> byLane = longest.stream()
                .sorted(Comparator.comparingLong(Slice::startNanos)
                        .thenComparingLong(slice -> -slice.nanos())
                        .thenComparing(Slice::kind))
                .collect(Collectors.groupingBy(Slice::lane, TreeMap::new, Collectors.toList()));
        List<Object> shown = new ArrayList<>();
        byLane.forEach((number, slices) -> {
            LaneId lane = lanes.get(number);
            long[] numbers = slices.stream()
                    .flatMapToLong(slice -> LongStream.of(
                            slice.startNanos() - firstNanos,
                            slice.nanos(),
                            slice.name(),
                            slice.details(),
                            slice.kind().ordinal()))
                    .toArray();
            shown.add(new TreeMap<>(Map.of(
                    "tid",
                    lane.tid(),
                    "process",
                    labels.getOrDefault(lane.pid(), lane.pid()),
                    "pid",
                    lane.pid(),
                    "name",
                    labels.getOrDefault(lane, lane.tid()),
                    "slices",
                    numbers)));
        });
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("lanes", shown);
        data.put("names", names.all());
        data.put("details", details.all());
        data.put(
                "kinds",
                Stream.of(Event.Kind.values())
                        .map(kind -> kind.name().toLowerCase(Locale.ROOT))
                        .toList());
        data.put("from", fromNanos == Long.MIN_VALUE ? 0 : fromNanos - firstNanos);
        data.put("to", toNanos == Long.MAX_VALUE ? Long.MAX_VALUE : toNanos - firstNanos);
        data.put("leftOut", leftOut);
        data.put("shortest", longest.isEmpty() ? 0 : longest.element().nanos());
        return data;
    }

    private static LaneId lane(Event event) {
        return new LaneId(Tallies.shorten(event.text("pid")), Tallies.shorten(event.text("tid")));
    }

    private static String describe(Event event) {
        return Tallies.shorten(event.arguments().entrySet().stream()
                .filter(argument -> !HIDDEN.contains(String.valueOf(argument.getKey())))
                .map(argument -> argument.getKey() + ": " + argument.getValue())
                .collect(Collectors.joining("\n")));
    }
}
