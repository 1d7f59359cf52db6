package dev.lungo.runtime.profiler;

import dev.lungo.runtime.recording.Budget;
import dev.lungo.runtime.recording.Recording;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One capture's records and participants, whether it was asked for on demand or directly. The next shares nothing with
 * it. Its window and its context are for any thread, and all else for the holder of the profiler's lock.
 */
final class Session implements CaptureContext {
    /** Linking takes up to twice the records' room again, and the heap is the host program's. */
    private static final int HEAP_SHARE = 8;

    private static final int ACTIVITY_BYTES = 256;

    final Findings findings = new Findings();
    final Window window;
    final Recording recording;
    final Participants participants = new Participants(findings, this);
    /** Added to the clock, it gives time since the epoch. It is taken once, so a change of the date bends nothing. */
    final long epochOffsetNanos;

    private final Profiler profiler;
    private final CaptureRequest request;
    private final Budget budget;
    private final Queue<Activity> endedActivities = new ConcurrentLinkedQueue<>();
    private final List<Device> otherDevices = new ArrayList<>();
    private OptionalLong startEpochMillis = OptionalLong.empty();
    private volatile boolean prepared;
    private volatile boolean hitCap;

    Session(Profiler profiler, CaptureRequest request) {
        this.profiler = profiler;
        this.request = request;
        Clock clock = profiler.clock();
        window = new Window(profiler.recorder(), clock);
        long asked = request.number(RequestKey.ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB, 128) << 20;
        budget = new Budget(Math.min(asked, Runtime.getRuntime().maxMemory() / HEAP_SHARE), () -> {
            hitCap = true;
            if (!window.close()) {
                hitCap = false;
            }
            profiler.wake();
        });
        recording = new Recording(clock::nanos, budget);
        epochOffsetNanos = clock.epochNanos() - clock.nanos();
        request.warnings().forEach(findings::warn);
    }

    @Override
    public CaptureRequest request() {
        return request;
    }

    @Override
    public long nanoTime() {
        return profiler.clock().nanos();
    }

    @Override
    public OptionalLong startEpochMillis() {
        return startEpochMillis;
    }

    @Override
    public boolean reserve(long bytes) {
        return budget.reserve(bytes);
    }

    @Override
    public void release(long bytes) {
        budget.release(bytes);
    }

    @Override
    public void log(System.Logger.Level level, String message) {
        findings.log(level, message);
    }

    boolean isPrepared() {
        return prepared;
    }

    /** Whether the cap is what closed the window. */
    boolean hitCap() {
        return hitCap;
    }

    String capAdvice() {
        return "the cap of %d MB on records. Raise ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB, or the heap, of which an eighth is used at most."
                .formatted(budget.limitBytes() >> 20);
    }

    void prepare(OptionalLong start) {
        startEpochMillis = start;
        List<Device> devices = new ArrayList<>();
        if (wantsDevices()) {
            otherDevices.addAll(profiler.devices());
            devices.addAll(otherDevices);
            devices.add(new PoolDevice(recording, profiler.recorder(), otherDevices));
        }
        participants.prepare(devices, profiler.children());
        recording.listen(participants.listener());
        prepared = true;
    }

    /** A device that was registered after the others, as by a model that loads during the capture. */
    void admit(Device device) {
        if (prepared && wantsDevices() && !otherDevices.contains(device)) {
            otherDevices.add(device);
            participants.admit(device);
            recording.listen(participants.listener());
        }
    }

    void ended(Activity activity) {
        // Once the window has closed, only the few that were open then can still belong to it.
        boolean closed = window.state() == Window.State.PROCESS_TRACE;
        if (window.wasOpened() && (closed ? activity.startNanos < window.endNanos() : budget.reserve(ACTIVITY_BYTES))) {
            endedActivities.add(activity);
        }
    }

    /** Those that are still open are read first, since one that ends meanwhile moves from there to here. */
    List<LooseEvent> activities() {
        Set<Activity> all = new LinkedHashSet<>(profiler.openActivities());
        all.addAll(endedActivities);
        return all.stream()
                .map(Activity::event)
                .filter(event -> window.touches(event.startNanos(), event.endNanos()))
                .toList();
    }

    void stop() {
        window.close();
        if (window.wasOpened()) {
            participants.start();
        }
        participants.stop();
    }

    private boolean wantsDevices() {
        return request.categories().stream().anyMatch(Category::needsDevice);
    }
}
