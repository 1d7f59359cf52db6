package dev.lungo.app.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.LungoException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Several ranks' traces on one clock. Each file is read twice: once to find its place, and once to copy it. */
public final class Merge {
    private static final int MAX_STEPS = 1000;
    private static final int MAX_PROCESSES = 10_000;

    private static final class Source {
        final Path file;
        final Map<Long, Long> stepEnds = new HashMap<>();
        final Map<String, Object> head;
        long firstNanos = Long.MAX_VALUE;
        /** Of all its events, and not only the slices. */
        final LongSummaryStatistics startNanos = new LongSummaryStatistics();

        long rank;
        int index;
        /** Added to its times, it gives the merged trace's. */
        long shiftNanos;

        Source(Path file) {
            this.file = file;
            head = TraceReader.read(file, this::note);
            if (head.containsKey("ranks")) {
                throw new LungoException(file + " is already merged. Merge the ranks' own traces in one go.");
            }
            rank = head.get("distributedInfo") instanceof Map<?, ?> world && world.get("rank") instanceof Number own
                    ? own.longValue()
                    : -1;
        }

        long baseNanos() {
            return head.get("baseTimeNanoseconds") instanceof Number base ? base.longValue() : 0;
        }

        private void note(Event event) {
            startNanos.accept(event.startNanos());
            if (event.isSlice()) {
                firstNanos = Math.min(firstNanos, event.startNanos());
                if (stepEnds.size() < MAX_STEPS && event.kind() == Event.Kind.STEP && !event.isClipped()) {
                    stepEnds.put(event.stepNumber(), event.endNanos());
                }
            }
        }
    }

    private final List<Source> sources;
    private long baseNanos;
    private int processes;
    private boolean anyWritten;

    private Merge(List<Source> sources) {
        this.sources = sources;
    }

    /** @param bySteps for machines whose clocks differ: the steps of one number are taken to end together */
    public static Merge of(List<Path> files, boolean bySteps, Consumer<String> notes) {
        List<Source> sources = new ArrayList<>(files.stream().map(Source::new).toList());
        if (sources.stream()
                        .mapToLong(source -> source.rank)
                        .filter(rank -> rank >= 0)
                        .distinct()
                        .count()
                < sources.size()) {
            notes.accept("The traces do not each have a rank of their own, so they are numbered in the order given.");
            IntStream.range(0, sources.size()).forEach(i -> sources.get(i).rank = i);
        }
        sources.sort(Comparator.comparingLong(source -> source.rank));
        IntStream.range(0, sources.size()).forEach(i -> sources.get(i).index = i);
        Merge merge = new Merge(sources);
        try {
            merge.lineUp(bySteps);
        } catch (ArithmeticException e) {
            throw tooFarApart();
        }
        return merge;
    }

    public void write(OutputStream out) throws IOException {
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        String head = JsonValues.text(head());
        text.append(head, 0, head.length() - 1).append(",\"traceEvents\":[\n");
        try {
            for (Source source : sources) {
                copy(source, text);
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        text.append("]}\n").flush();
    }

    private void lineUp(boolean bySteps) {
        Source first = sources.getFirst();
        long earliest = Long.MAX_VALUE;
        for (Source source : sources) {
            source.shiftNanos =
                    bySteps ? lag(first, source) : Math.subtractExact(source.baseNanos(), first.baseNanos());
            if (source.firstNanos != Long.MAX_VALUE) {
                earliest = Math.min(earliest, Math.addExact(source.firstNanos, source.shiftNanos));
            }
        }
        long origin = earliest == Long.MAX_VALUE ? 0 : earliest;
        baseNanos = Math.addExact(first.baseNanos(), origin);
        for (Source source : sources) {
            source.shiftNanos = Math.subtractExact(source.shiftNanos, origin);
            if (source.startNanos.getCount() > 0) {
                var _ = Math.addExact(source.startNanos.getMin(), source.shiftNanos);
                if (Math.addExact(source.startNanos.getMax(), source.shiftNanos) / 1e3
                        >= TraceReader.MAX_MICROSECONDS) {
                    throw tooFarApart();
                }
            }
        }
    }

    private static LungoException tooFarApart() {
        return new LungoException(
                "The traces have times that lie over a century apart. Check their ts and baseTimeNanoseconds.");
    }

    /** The median, since a rank may end any one step late. */
    private static long lag(Source first, Source other) {
        long[] lags = first.stepEnds.entrySet().stream()
                .filter(step -> other.stepEnds.containsKey(step.getKey()))
                .mapToLong(step -> Math.subtractExact(step.getValue(), other.stepEnds.getOrDefault(step.getKey(), 0L)))
                .sorted()
                .toArray();
        if (lags.length == 0) {
            throw new LungoException("%s and %s share no step, so they cannot be lined up by steps. Use --align clock."
                    .formatted(first.file, other.file));
        }
        return lags[lags.length / 2];
    }

    private Map<String, Object> head() {
        List<Object> ranks = new ArrayList<>();
        List<Object> devices = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (Source source : sources) {
            Map<String, Object> own = new LinkedHashMap<>(Map.of("rank", source.rank));
            own.put("shiftNanoseconds", source.shiftNanos);
            own.putAll(source.head);
            ranks.add(own);
            if (own.remove("deviceProperties") instanceof List<?> list) {
                list.forEach(each -> devices.add(
                        each instanceof Map<?, ?> device ? with(device, Event.RANK, source.rank) : Map.of()));
            }
            if (own.get("log") instanceof Map<?, ?> log && log.get("WARNING") instanceof List<?> lines) {
                lines.forEach(line -> warnings.add("Rank " + source.rank + ": " + line));
            }
        }
        Map<String, Object> head = new LinkedHashMap<>();
        head.put("schemaVersion", 1);
        head.put("lungoFormat", TraceReader.NEWEST_FORMAT);
        head.put("ranks", ranks);
        head.put("deviceProperties", devices);
        head.put("log", Map.of("WARNING", warnings));
        head.put("displayTimeUnit", "ms");
        head.put("baseTimeNanoseconds", baseNanos);
        return head;
    }

    private void copy(Source source, Writer text) {
        Map<String, Integer> pids = new LinkedHashMap<>();
        Map<String, String> names = new HashMap<>();
        TraceReader.read(source.file, event -> {
            String pid = Tallies.shorten(event.text("pid"));
            if (pids.size() == MAX_PROCESSES) {
                throw new LungoException(
                        "%s has %d processes or more, which cannot be merged.".formatted(source.file, MAX_PROCESSES));
            }
            int newPid = pids.computeIfAbsent(pid, _ -> ++processes);
            boolean metadata = event.text("ph").equals("M");
            if (metadata && event.name().equals("process_name")) {
                names.put(pid, Tallies.shorten(event.textArgument("name")));
            } else if (!metadata || !event.name().equals("process_sort_index")) {
                emit(moved(event, source, newPid), text);
            }
        });
        pids.forEach((pid, newPid) -> {
            String name = "rank " + source.rank + ": " + names.getOrDefault(pid, pid);
            emit(
                    new TreeMap<>(Map.of(
                            "ph", "M", "name", "process_name", "pid", newPid, "tid", 0, "args", Map.of("name", name))),
                    text);
            emit(
                    new TreeMap<>(Map.of(
                            "ph",
                            "M",
                            "name",
                            "process_sort_index",
                            "pid",
                            newPid,
                            "tid",
                            0,
                            "args",
                            Map.of("sort_index", newPid))),
                    text);
        });
    }

    private Map<String, Object> moved(Event event, Source source, int pid) {
        Map<String, Object> members = event.members();
        if (event.isSlice()) {
            Map<Object, Object> arguments = with(event.arguments(), Event.RANK, source.rank);
            if (event.kind().isDeviceWork()) {
                arguments.putIfAbsent("device", DeviceId.of(event).id());
            }
            members.put("args", arguments);
        }
        members.put("pid", pid);
        members.put("ts", BigDecimal.valueOf(Math.max(0, event.startNanos() + source.shiftNanos), 3));
        if (event.nanos() >= 0) {
            members.put("dur", BigDecimal.valueOf(event.nanos(), 3));
        }
        // Arrows are matched by id across the whole file, and each rank counts from the same number.
        members.computeIfPresent(
                "id",
                (_, id) -> id instanceof Number number
                        ? number.longValue() * sources.size() + source.index
                        : id + String.format(Locale.ROOT, "%03x", source.index));
        return members;
    }

    private void emit(Map<String, Object> event, Writer text) {
        try {
            text.append(anyWritten ? ",\n" : "").append(JsonValues.text(event));
            anyWritten = true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<Object, Object> with(Map<?, ?> members, String key, Object value) {
        Map<Object, Object> copy = new LinkedHashMap<>(members);
        copy.put(key, value);
        return copy;
    }
}
