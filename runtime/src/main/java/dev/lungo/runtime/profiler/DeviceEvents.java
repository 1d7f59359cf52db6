package dev.lungo.runtime.profiler;

import static dev.lungo.runtime.profiler.HostEvents.EXTERNAL_ID;

import dev.lungo.runtime.profiler.DeviceTimeline.Launch;
import dev.lungo.runtime.profiler.DeviceTimeline.Links;
import dev.lungo.runtime.profiler.DeviceTimeline.Waiting;
import dev.lungo.runtime.profiler.DeviceTimeline.Work;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes one tracer's launches, work, annotations and waits, linked to each other and to the host's operations. */
final class DeviceEvents {
    private static final Set<String> OWN_ARGUMENTS = Set.of("device", "correlation");

    private record Annotated(int device, int stream, long annotation) {}

    private final DeviceTimeline timeline;
    private final CaptureRequest request;
    private final Set<Category> categories;
    private final TraceJson json;
    private final Lanes lanes;
    private final HostEvents host;
    private final long hostPid;
    /** In the order of their first work. */
    private final Map<Annotated, Extent> annotations = new LinkedHashMap<>();

    private final Set<List<Integer>> busyStreams = new HashSet<>();

    DeviceEvents(
            DeviceTimeline timeline,
            CaptureRequest request,
            TraceJson json,
            Lanes lanes,
            HostEvents host,
            long hostPid) {
        this.timeline = timeline;
        this.request = request;
        this.json = json;
        this.lanes = lanes;
        this.host = host;
        this.hostPid = hostPid;
        categories = request.categories();
    }

    void write() {
        timeline.launches.forEach(this::writeLaunch);
        timeline.works.forEach(this::writeWork);
        if (categories.contains(Category.GPU_USER_ANNOTATION)) {
            annotations.forEach(this::writeAnnotation);
        }
        if (categories.contains(Category.CUDA_SYNC)) {
            timeline.waits.stream()
                    .sorted(Comparator.comparingLong(Waiting::startNanos))
                    .forEach(this::writeWait);
        }
    }

    private void writeLaunch(Launch launch) {
        if (!categories.contains(launch.category())) {
            return;
        }
        Links links = timeline.links(launch.correlation());
        boolean aliased = request.isOn(RequestKey.HTA_NAMES)
                && links.hasWork
                && !launch.name().startsWith("cu");
        json.beginSlice(
                launch.category(),
                aliased ? HtaNames.LAUNCH : launch.name(),
                hostPid,
                launch.thread(),
                launch.startNanos(),
                launch.endNanos());
        writeLinks(links.operation, launch.correlation());
        json.endEvent();
        if (hasArrow(links) && launch.equals(links.launch)) {
            json.flow(true, launch.correlation(), hostPid, launch.thread(), launch.startNanos());
        }
    }

    private void writeWork(Work work) {
        Links links = timeline.links(work.correlation());
        long start = work.startNanos();
        long end = work.endNanos();
        long operation = work.arguments().get(EXTERNAL_ID) instanceof Number own ? own.longValue() : links.operation;
        busyStreams.add(List.of(work.device(), work.stream()));
        host.noteWork(operation, start, end);
        if (links.annotation != 0) {
            annotations
                    .computeIfAbsent(new Annotated(work.device(), work.stream(), links.annotation), _ -> new Extent())
                    .cover(start, end);
        }
        if (!categories.contains(work.category())) {
            return;
        }
        long lane = lanes.onStream(work.device(), work.stream(), start, end);
        String name = request.isOn(RequestKey.HTA_NAMES)
                ? HtaNames.of(work.category(), work.name(), work.arguments().containsKey("Collective name"))
                : work.name();
        json.beginSlice(work.category(), name, work.device(), lane, start, end);
        writeLinks(work.arguments().containsKey(EXTERNAL_ID) ? 0 : operation, work.correlation());
        json.argument("device", work.device());
        writeStream(work.stream(), start, end);
        json.foreignArguments(work.arguments(), OWN_ARGUMENTS);
        if (work.category() != Category.KERNEL
                && work.arguments().get("bytes") instanceof Number bytes
                && end > start) {
            json.argument("memory bandwidth (GB/s)", bytes.doubleValue() / (end - start));
        }
        json.endEvent();
        if (hasArrow(links)) {
            json.flow(false, work.correlation(), work.device(), lane, start);
        }
    }

    /** Widened, so that it encloses its work even for a viewer that sorts by start alone. */
    private void writeAnnotation(Annotated annotated, Extent extent) {
        String name = host.annotationName(annotated.annotation());
        if (name != null) {
            long start = extent.startNanos - 1;
            long end = Math.min(extent.endNanos, Long.MAX_VALUE - 1) + 1;
            long lane = lanes.onTrack(
                    annotated.device(), "stream " + annotated.stream() + " annotations", start, end, true);
            json.beginSlice(Category.GPU_USER_ANNOTATION, name, annotated.device(), lane, start, end);
            json.argument(EXTERNAL_ID, annotated.annotation());
            json.endEvent();
        }
    }

    private void writeWait(Waiting wait) {
        DeviceRecords.Wait kind = wait.kind();
        boolean onStream = kind == DeviceRecords.Wait.STREAM || kind == DeviceRecords.Wait.STREAM_FOR_EVENT;
        if (kind == DeviceRecords.Wait.STREAM_FOR_EVENT
                && !(request.isOn(RequestKey.ACTIVITIES_DISPLAY_CUDA_SYNC_WAIT_EVENTS)
                        && busyStreams.contains(List.of(wait.device(), wait.stream())))) {
            return;
        }
        String name = switch (kind) {
            case EVENT -> "Event Sync";
            case STREAM_FOR_EVENT -> "Stream Wait Event";
            case STREAM -> "Stream Sync";
            case DEVICE -> "Context Sync";
        };
        String track = onStream ? "stream " + wait.stream() + " waits" : "Device " + wait.device();
        long lane = lanes.onTrack(wait.device(), track, wait.startNanos(), wait.endNanos(), false);
        json.beginSlice(Category.CUDA_SYNC, name, wait.device(), lane, wait.startNanos(), wait.endNanos());
        writeLinks(timeline.links(wait.correlation()).operation, wait.correlation());
        json.argument("cuda_sync_kind", name);
        json.argument("device", wait.device());
        writeStream(onStream ? wait.stream() : -1, wait.startNanos(), wait.endNanos());
        if (kind == DeviceRecords.Wait.EVENT || kind == DeviceRecords.Wait.STREAM_FOR_EVENT) {
            Map.Entry<Long, Integer> record = timeline.awaitedRecord(wait);
            json.argument("wait_on_stream", record.getValue());
            json.argument("wait_on_cuda_event_record_corr_id", record.getKey());
            json.argument("wait_on_cuda_event_id", wait.event());
        }
        json.endEvent();
    }

    private boolean hasArrow(Links links) {
        return categories.contains(Category.AC2G)
                && links.hasWork
                && links.launch != null
                && categories.contains(links.launch.category());
    }

    private void writeLinks(long operation, long correlation) {
        if (operation != 0) {
            json.argument(EXTERNAL_ID, operation);
        }
        json.argument("correlation", correlation);
    }

    /** Without a stream, Holistic Trace Analysis ignores what it would otherwise count as -1 microseconds. */
    private void writeStream(int stream, long start, long end) {
        if (!json.roundsAway(start, end)) {
            json.argument("stream", stream);
        }
    }
}
