package dev.lungo.runtime.profiler;

import dev.lungo.runtime.recording.Field;
import dev.lungo.runtime.recording.Kind;
import dev.lungo.runtime.recording.Recording;
import dev.lungo.runtime.recording.ThreadLog;
import dev.lungo.runtime.recording.ThunkLabel;
import dev.lungo.runtime.recording.Workload;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the host's records, each on its thread's lane, and a span over each thread's operations. */
final class HostEvents {
    static final String EXTERNAL_ID = "External id";

    private static final Set<String> OWN_ARGUMENTS = Set.of(EXTERNAL_ID, "correlation");

    private final Session session;
    private final Recording recording;
    private final Set<Category> categories;
    private final TraceJson json;
    private final long pid;
    private final Map<ThreadLog, Extent> operations = new LinkedHashMap<>();
    private final Map<ThreadLog, Extent> deviceWork = new HashMap<>();

    HostEvents(Session session, TraceJson json, long pid) {
        this.session = session;
        this.json = json;
        this.pid = pid;
        recording = session.recording;
        categories = session.request().categories();
    }

    static String name(Recording recording, int id) {
        return switch (recording.subject(id)) {
            case Workload workload -> workload.name();
            case ThunkLabel label -> label.name();
            case null -> "";
            case Object name -> name.toString();
        };
    }

    /** The name of the annotation with this id, if a device has given one that is. */
    @Nullable
    String annotationName(long id) {
        return recording.kindIfKnown(id) == Kind.ANNOTATION ? name(recording, (int) id) : null;
    }

    void write() {
        for (int id = 0, end = recording.end(); id < end; id++) {
            Kind kind = recording.kind(id);
            if (kind != null) {
                write(id, kind, recording.owner(id));
            }
        }
    }

    void noteWork(long operation, long start, long end) {
        if (recording.kindIfKnown(operation) != null) {
            deviceWork
                    .computeIfAbsent(recording.owner((int) operation), _ -> new Extent())
                    .cover(start, end);
        }
    }

    /** Comes after all work has been noted. */
    void writeSpans() {
        Map<String, Integer> numbers = new HashMap<>();
        operations.forEach((thread, extent) -> {
            if (extent.count > 0 && categories.contains(Category.TRACE)) {
                String name =
                        thread.threadName() + " (" + (numbers.merge(thread.threadName(), 1, Integer::sum) - 1) + ")";
                writeSpan(name, extent);
                writeSpan("Device: " + name, deviceWork.get(thread));
            }
        });
    }

    private void writeSpan(String name, @Nullable Extent extent) {
        if (extent != null) {
            json.beginSlice(Category.TRACE, name, "Spans", name, extent.startNanos, extent.endNanos);
            json.argument("Op count", extent.count);
            json.endEvent();
        }
    }

    private void write(int id, Kind kind, ThreadLog thread) {
        Extent extent = operations.get(thread);
        if (extent == null) {
            extent = new Extent();
            operations.put(thread, extent);
            json.nameLane(pid, thread.threadId(), "thread " + thread.threadId() + " (" + thread.threadName() + ")");
        }
        if (kind == Kind.LOOP) {
            writeWait(id, thread);
        }
        Category category = switch (kind) {
            case OPERATION, THUNK -> Category.CPU_OP;
            case ANNOTATION -> Category.USER_ANNOTATION;
            case INSTANT -> Category.CPU_INSTANT_EVENT;
            case WAIT -> Category.CUDA_RUNTIME;
            case LOOP, KERNEL -> null;
        };
        long start = recording.get(id, Field.START);
        long end = recording.get(id, Field.END);
        if (category == null || !categories.contains(category) || !session.window.touches(start, end)) {
            return;
        }
        if (kind == Kind.INSTANT) {
            json.beginInstant(name(recording, id), pid, thread.threadId(), start);
        } else {
            json.beginSlice(category, name(recording, id), pid, thread.threadId(), start, end);
        }
        if (kind != Kind.WAIT) {
            json.argument(EXTERNAL_ID, id);
            extent.cover(start, end);
        }
        if (kind == Kind.THUNK) {
            writeThunk(id);
        } else if (recording.note(id) instanceof Arguments arguments) {
            json.foreignArguments(Arguments.toMap(arguments), OWN_ARGUMENTS);
        }
        json.endEvent();
    }

    private void writeWait(int loop, ThreadLog thread) {
        long start = recording.get(loop, Field.KERNEL_END);
        long end = recording.get(loop, Field.WAIT_END);
        if (end != 0 && categories.contains(Category.CUDA_RUNTIME) && session.window.touches(start, end)) {
            json.beginSlice(Category.CUDA_RUNTIME, "wait for helpers", pid, thread.threadId(), start, end);
            json.endEvent();
        }
    }

    private void writeThunk(int id) {
        json.argument("run", recording.get(id, Field.RUN));
        json.argument("device", recording.get(id, Field.DEVICE));
        if (session.request().isOn(RequestKey.PROFILE_WITH_MODULES)) {
            json.argument("Module Hierarchy", name(recording, id).replace('.', '/'));
        }
        Object subject = recording.subject(id);
        if (subject instanceof ThunkLabel label) {
            json.argument("kind", label.kind());
        } else if (subject instanceof Workload workload) {
            writeWorkload(id, workload);
        }
    }

    private void writeWorkload(int id, Workload workload) {
        long rows = recording.get(id, Field.ROWS);
        json.argument("kind", workload.kind());
        if (workload.layer() >= 0) {
            json.argument("layer", workload.layer());
        }
        json.argument("kernel", Trace.kernelName(session.request(), workload.kernel()));
        if (recording.note(id) != null) {
            json.argument("plan", recording.note(id));
        }
        json.argument("rows", rows);
        long operations = workload.cost().operations(rows, recording.get(id, Field.PAIRS));
        json.argument("bytes", workload.cost().bytes(rows, recording.get(id, Field.POSITIONS)));
        json.argument("operations", operations);
        json.argument("arithmetic", workload.arithmetic());
        if (session.request().isOn(RequestKey.PROFILE_WITH_FLOPS)) {
            json.argument("flops", operations);
        }
        if (session.request().isOn(RequestKey.PROFILE_REPORT_INPUT_SHAPES)) {
            json.argument(
                    "Input Dims",
                    workload.inputs().stream()
                            .map(input -> List.of(input.rows() == 0 ? rows : input.rows(), (long) input.columns()))
                            .toList());
            json.argument(
                    "Input type",
                    workload.inputs().stream().map(Workload.Operand::type).toList());
        }
    }
}
