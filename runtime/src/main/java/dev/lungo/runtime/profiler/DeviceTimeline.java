package dev.lungo.runtime.profiler;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One tracer's records, kept until all have arrived, so that linking does not depend on their order. */
final class DeviceTimeline implements DeviceRecords {
    private static final Pattern TRIVIAL_CALL = Pattern.compile(
            "(cuda|cu|hip)(GetDevice|SetDevice|Ctx[GS]etCurrent|GetLastError|EventCreate(WithFlags)?|EventDestroy)(_v\\d+)?");
    private static final int LOGGED_EARLY_STARTS = 10;

    record Launch(Category category, String name, long thread, long correlation, long startNanos, long endNanos) {}

    record Work(
            Category category,
            String name,
            int device,
            int stream,
            long correlation,
            long startNanos,
            long endNanos,
            Map<String, ?> arguments) {}

    record Waiting(Wait kind, int device, int stream, long event, long correlation, long startNanos, long endNanos) {}

    /** What one correlation id leads to. Ids of 0 stand for none. */
    static final class Links {
        long operation;
        long annotation;
        /** Null if it lies outside the window. */
        @Nullable
        Launch launch;

        boolean hasWork;
    }

    private static final Links UNLINKED = new Links();

    final List<Launch> launches = new ArrayList<>();
    final List<Work> works = new ArrayList<>();
    final List<Waiting> waits = new ArrayList<>();
    final List<LooseEvent> overheads = new ArrayList<>();

    private final Window window;
    private final Findings findings;
    private final Map<Long, Links> links = new HashMap<>();
    /** For each event, the streams that recorded it, by correlation id. */
    private final Map<Long, TreeMap<Long, Integer>> eventRecords = new HashMap<>();

    private DeviceTimeline(Window window, Findings findings) {
        this.window = window;
        this.findings = findings;
    }

    static DeviceTimeline read(Device device, Window window, Findings findings) {
        DeviceTimeline timeline = new DeviceTimeline(window, findings);
        findings.guard(device, "read its records", () -> device.read(timeline));
        timeline.works.sort(
                Comparator.comparingLong(Work::startNanos).thenComparing(Work::endNanos, Comparator.reverseOrder()));
        timeline.launches.sort(Comparator.comparingLong(Launch::startNanos));
        timeline.works.forEach(timeline::matchWithLaunch);
        return timeline;
    }

    Links links(long correlation) {
        return links.getOrDefault(correlation, UNLINKED);
    }

    /** The correlation id and stream of the latest record of the event that was made before the wait. */
    Map.Entry<Long, Integer> awaitedRecord(Waiting wait) {
        TreeMap<Long, Integer> records = eventRecords.get(wait.event());
        Map.Entry<Long, Integer> record = records == null ? null : records.lowerEntry(wait.correlation());
        return record == null ? Map.entry(-1L, -1) : record;
    }

    @Override
    public void link(Device.IdKind kind, long correlation, long id) {
        Links linked = links.computeIfAbsent(correlation, _ -> new Links());
        switch (kind) {
            case OPERATION -> linked.operation = id;
            case ANNOTATION -> linked.annotation = id;
        }
    }

    @Override
    public void invalidLink() {
        findings.count(Findings.Counter.INVALID_CORRELATION_KIND);
    }

    @Override
    public void unknownRecord() {
        findings.count(Findings.Counter.UNKNOWN_RECORD_KIND);
    }

    @Override
    public void launch(Category category, String name, long thread, long correlation, long startNanos, long endNanos) {
        if (TRIVIAL_CALL.matcher(name).matches()) {
            findings.count(Findings.Counter.FILTERED_CALLS);
        } else if (admits(startNanos, endNanos)) {
            Launch launch = new Launch(requireNonNull(category), name, thread, correlation, startNanos, endNanos);
            launches.add(launch);
            Links linked = links.computeIfAbsent(correlation, _ -> new Links());
            // A runtime's call and the driver's call within it may share an id. The outer one stands for both.
            if (linked.launch == null || startNanos < linked.launch.startNanos()) {
                linked.launch = launch;
            }
        }
    }

    @Override
    public void work(
            Category category,
            String name,
            int device,
            int stream,
            long correlation,
            long startNanos,
            long endNanos,
            Map<String, ?> arguments) {
        if (admits(startNanos, endNanos)) {
            works.add(new Work(
                    requireNonNull(category),
                    requireNonNull(name),
                    device,
                    stream,
                    correlation,
                    startNanos,
                    endNanos,
                    Map.copyOf(arguments)));
        }
    }

    @Override
    public void eventRecorded(long event, int stream, long correlation) {
        eventRecords.computeIfAbsent(event, _ -> new TreeMap<>()).put(correlation, stream);
    }

    @Override
    public void waited(
            Wait kind, int device, int stream, long event, long correlation, long startNanos, long endNanos) {
        if (admits(startNanos, endNanos)) {
            waits.add(new Waiting(requireNonNull(kind), device, stream, event, correlation, startNanos, endNanos));
        }
    }

    @Override
    public void overhead(String name, long startNanos, long endNanos) {
        if (admits(startNanos, endNanos)) {
            overheads.add(new LooseEvent(
                    Category.OVERHEAD, "overhead", requireNonNull(name), startNanos, endNanos, Map.of()));
        }
    }

    private boolean admits(long start, long end) {
        boolean inside = window.touches(start, end);
        if (!inside || window.clips(start, end)) {
            findings.count(inside ? Findings.Counter.CLIPPED : Findings.Counter.OUT_OF_RANGE);
        }
        return inside;
    }

    private void matchWithLaunch(Work work) {
        Links linked = links(work.correlation());
        if (linked.launch == null) {
            return;
        }
        linked.hasWork = true;
        long early = linked.launch.startNanos() - work.startNanos();
        if (early > 0 && findings.count(Findings.Counter.WORK_BEFORE_LAUNCH) <= LOGGED_EARLY_STARTS) {
            findings.warn(work.name() + " starts " + early + " ns before its launch. The device's clock may be off.");
        }
    }
}
