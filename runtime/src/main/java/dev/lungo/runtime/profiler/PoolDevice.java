package dev.lungo.runtime.profiler;

import dev.lungo.runtime.recording.Field;
import dev.lungo.runtime.recording.Kind;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.Recording;
import dev.lungo.runtime.recording.ThreadLog;
import dev.lungo.runtime.recording.ThunkLabel;
import dev.lungo.runtime.recording.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The worker pools, as a device with a stream for each thread that ran chunks. Its records lie among the host's and
 * are taken only inside the window, so there is nothing to flush or to clear.
 */
final class PoolDevice implements Device {
    /** Beside other devices, its correlation ids lie above theirs, which have 32 bits. */
    private static final long SHARED_CORRELATIONS = 1L << 32;

    private final Recording recording;
    private final Recorder recorder;
    private final List<Device> others;

    PoolDevice(Recording recording, Recorder recorder, List<Device> others) {
        this.recording = recording;
        this.recorder = recorder;
        this.others = others;
    }

    @Override
    public List<Map<String, Object>> properties() {
        Map<String, Object> properties = new TreeMap<>(recorder.poolProperties());
        properties.put("id", id());
        properties.put("kind", "cpu");
        return List.of(properties);
    }

    @Override
    public void enable(CaptureContext capture) {
        recording.tracePool(true);
    }

    @Override
    public void disable() {
        recording.tracePool(false);
    }

    @Override
    public void flush() {}

    @Override
    public void clear() {}

    @Override
    public void read(DeviceRecords into) {
        int device = id();
        long offset = others.isEmpty() ? 0 : SHARED_CORRELATIONS;
        Map<ThreadLog, Integer> streams = new HashMap<>();
        Map<Map<String, Long>, Map<String, Long>> sharedArguments = new HashMap<>();
        for (int id = 0, end = recording.end(); id < end; id++) {
            Kind kind = recording.kind(id);
            ThreadLog thread = recording.owner(id);
            long from = recording.get(id, Field.START);
            long to = recording.get(id, Field.END);
            if (kind == Kind.LOOP) {
                into.launch(Category.CUDA_RUNTIME, "dispatch", thread.threadId(), offset + id, from, to);
                into.link(IdKind.OPERATION, offset + id, recording.get(id, Field.OPERATION));
                into.link(IdKind.ANNOTATION, offset + id, recording.get(id, Field.ANNOTATION));
                from = to;
                to = recording.get(id, Field.KERNEL_END);
            }
            if (kind == Kind.KERNEL || (kind == Kind.LOOP && from != Recording.UNFINISHED && to != 0)) {
                int launch = kind == Kind.LOOP ? id : (int) recording.get(id, Field.LOOP);
                int operation = (int) recording.get(launch, Field.OPERATION);
                Map<String, Long> arguments = recording.subject(operation) instanceof Workload
                        ? Map.of("thread", thread.threadId(), "rows", recording.get(operation, Field.ROWS))
                        : Map.of("thread", thread.threadId());
                into.work(
                        Category.KERNEL,
                        kernelName(operation),
                        device,
                        streams.computeIfAbsent(thread, _ -> streams.size() + 1),
                        offset + launch,
                        from,
                        to,
                        sharedArguments.computeIfAbsent(arguments, same -> same));
            }
        }
    }

    private String kernelName(int operation) {
        return switch (recording.subject(operation)) {
            case Workload workload -> workload.kernel();
            case ThunkLabel label -> label.name();
            case String name -> name;
            case null, default -> "parallel loop";
        };
    }

    private int id() {
        int id = 0;
        for (Device other : others) {
            try {
                for (Map<String, Object> properties : other.properties()) {
                    id = Math.max(id, properties.get("id") instanceof Number taken ? taken.intValue() + 1 : 0);
                }
            } catch (RuntimeException | LinkageError reportedWithThatDevice) {
                id++;
            }
        }
        return id;
    }
}
