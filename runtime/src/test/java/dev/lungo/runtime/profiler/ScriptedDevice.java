package dev.lungo.runtime.profiler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Like a real tracer, it holds records back until they are flushed, and then gives them in any order. */
final class ScriptedDevice implements Device {
    private static final int RECORD_BYTES = 1024;

    final List<String> calls = new CopyOnWriteArrayList<>();
    long seed;
    Runnable onCall = () -> {};

    private final List<Consumer<DeviceRecords>> late = new ArrayList<>();
    private final List<Consumer<DeviceRecords>> readable = new ArrayList<>();
    private final Map<IdKind, Deque<Long>> stacks =
            Map.of(IdKind.OPERATION, new ArrayDeque<>(), IdKind.ANNOTATION, new ArrayDeque<>());
    private CaptureContext capture;
    private boolean enabled;

    void record(Consumer<DeviceRecords> record) {
        if (enabled && capture.reserve(RECORD_BYTES)) {
            late.add(record);
        }
    }

    /** A launch of one microsecond, which is linked to the top of each stack. */
    void launch(long correlation, long micros) {
        record(into ->
                into.launch(Category.CUDA_RUNTIME, "launch", 1, correlation, Rig.us(micros), Rig.us(micros + 1)));
        stacks.forEach((kind, stack) -> {
            Long top = stack.peek();
            if (top != null) {
                record(into -> into.link(kind, correlation, top));
            }
        });
    }

    void kernel(String name, int stream, long correlation, long from, long to) {
        record(into -> into.work(Category.KERNEL, name, 0, stream, correlation, Rig.us(from), Rig.us(to), Map.of()));
    }

    @Override
    public List<Map<String, Object>> properties() {
        return List.of(Map.of("id", 0, "name", "Scripted"));
    }

    @Override
    public void enable(CaptureContext context) {
        called("enable");
        capture = context;
        enabled = true;
    }

    @Override
    public void disable() {
        called("disable");
        enabled = false;
    }

    @Override
    public void synchronize() {
        called("synchronize");
    }

    @Override
    public void flush() {
        called("flush");
        readable.addAll(late);
        late.clear();
    }

    @Override
    public void clear() {
        called("clear");
        if (capture != null) {
            capture.release((long) readable.size() * RECORD_BYTES);
        }
        readable.clear();
    }

    @Override
    public void read(DeviceRecords into) {
        called("read");
        Collections.shuffle(readable, new Random(seed));
        readable.forEach(record -> record.accept(into));
    }

    @Override
    public void pushId(IdKind kind, long id) {
        stacks.get(kind).push(id);
    }

    @Override
    public void popId(IdKind kind) {
        stacks.get(kind).pop();
    }

    private void called(String name) {
        calls.add(name);
        onCall.run();
    }
}
