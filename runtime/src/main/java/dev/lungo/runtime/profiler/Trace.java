package dev.lungo.runtime.profiler;

import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.core.exc.JacksonIOException;

/** A stopped capture with all its records read and counted, ready to be written. */
final class Trace {
    /** Raise this when a reader of earlier traces would misread a new one. */
    private static final int FORMAT = 1;

    /** Times count from midnight, which ranks share without asking each other, and a double still holds nanoseconds. */
    private static final long DAY_NANOS = 86_400 * Schedule.SECOND;

    /** In a container the process may have the number of a device, and would share its lanes. */
    private static final int LOWEST_HOST_PID = 64;

    private static final int OVERHEAD_PID = -1;

    private final Session session;
    private final List<DeviceTimeline> timelines = new ArrayList<>();
    private final List<Map<String, Object>> devices = new ArrayList<>();
    private final List<LooseEvent> looseEvents;
    private final Map<String, Object> head = new LinkedHashMap<>();
    private final long baseNanos;

    Trace(Session session, Labels labels) {
        this.session = session;
        Window window = session.window;
        Findings findings = session.findings;
        for (Device device : session.participants.devices()) {
            timelines.add(DeviceTimeline.read(device, window, findings));
            findings.guard(
                    device,
                    "give its properties",
                    () -> device.properties().forEach(each -> devices.add(Map.copyOf(each))));
        }
        looseEvents = new ArrayList<>(session.activities());
        session.participants.process(
                new ChildContribution(window.startNanos(), window.endNanos(), session.recording, looseEvents, devices));
        timelines.forEach(timeline -> looseEvents.addAll(timeline.overheads));
        looseEvents.sort(Comparator.comparingLong(LooseEvent::startNanos));
        baseNanos = (window.startNanos() + session.epochOffsetNanos) / DAY_NANOS * DAY_NANOS;
        noteFindings();
        fillHead(labels);
    }

    static String kernelName(CaptureRequest request, String name) {
        return request.isOn(RequestKey.HTA_NAMES) ? HtaNames.of(Category.KERNEL, name, false) : name;
    }

    void write(OutputStream out, String name) {
        head.put("traceName", name);
        long realPid = ProcessHandle.current().pid();
        long pid = realPid < LOWEST_HOST_PID ? realPid + 1000 : realPid;
        try (TraceJson json = new TraceJson(out, head, session.window, session.epochOffsetNanos - baseNanos)) {
            nameProcesses(json, pid);
            Lanes lanes = new Lanes(json);
            HostEvents host = new HostEvents(session, json, pid);
            host.write();
            for (DeviceTimeline timeline : timelines) {
                new DeviceEvents(timeline, session.request(), json, lanes, host, pid).write();
            }
            writeLooseEvents(json, lanes, pid);
            host.writeSpans();
            json.finish();
        } catch (JacksonIOException e) {
            throw new UncheckedIOException(e.getCause());
        }
    }

    private void noteFindings() {
        Findings findings = session.findings;
        findings.set(Findings.Counter.EXTRA_BUFFERS, session.recording.extraBuffers());
        if (session.hitCap()) {
            findings.set(Findings.Counter.STOPPED_EARLY, 1);
            findings.warn("The capture stopped early, at " + session.capAdvice());
        }
        boolean noWork = timelines.stream().allMatch(timeline -> timeline.works.isEmpty());
        if (noWork && session.recording.end() == 0 && looseEvents.isEmpty()) {
            findings.warn("The trace is empty: nothing ran during the capture.");
        } else if (noWork && !timelines.isEmpty()) {
            findings.warn("The trace has no work of any device.");
        }
    }

    private void fillHead(Labels labels) {
        head.put("schemaVersion", 1);
        head.put("lungoFormat", FORMAT);
        labels.addTo(head);
        head.put(
                "deviceProperties",
                devices.stream()
                        .map(each -> Arguments.copy(new TreeMap<>(each)))
                        .toList());
        putLabel("trace_id", RequestKey.REQUEST_TRACE_ID);
        putLabel("group_trace_id", RequestKey.REQUEST_GROUP_TRACE_ID);
        head.put("counters", session.findings.counters());
        head.put("log", session.findings.linesByLevel());
        head.put("displayTimeUnit", "ms");
        head.put("baseTimeNanoseconds", baseNanos);
    }

    private void putLabel(String name, RequestKey key) {
        String label = session.request().text(key);
        if (label != null) {
            head.put(name, label);
        }
    }

    private void nameProcesses(TraceJson json, long pid) {
        json.nameProcess(pid, "java", "host", 0);
        for (Map<String, Object> device : devices) {
            if (device.get("id") instanceof Number id) {
                json.nameProcess(id.intValue(), String.valueOf(device.get("name")), "device " + id, 1 + id.longValue());
            }
        }
        if (timelines.stream().anyMatch(timeline -> !timeline.overheads.isEmpty())) {
            json.nameProcess(OVERHEAD_PID, "Tracer", "overhead", Integer.MAX_VALUE);
        }
    }

    private void writeLooseEvents(TraceJson json, Lanes lanes, long hostPid) {
        Set<Category> categories = session.request().categories();
        for (LooseEvent event : looseEvents) {
            if (categories.contains(event.category()) && session.window.touches(event.startNanos(), event.endNanos())) {
                long pid = event.category() == Category.OVERHEAD ? OVERHEAD_PID : hostPid;
                long lane = lanes.onTrack(pid, event.track(), event.startNanos(), event.endNanos(), false);
                json.beginSlice(event.category(), event.name(), pid, lane, event.startNanos(), event.endNanos());
                json.foreignArguments(event.arguments(), Set.of());
                json.endEvent();
            }
        }
    }
}
