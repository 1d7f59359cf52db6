package dev.lungo.runtime.profiler;

import dev.lungo.runtime.recording.IdListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The devices and children of one capture. One thread at a time controls them, while any may pass ids. */
final class Participants {
    private final Findings findings;
    private final CaptureContext capture;
    private final List<Device> devices = new CopyOnWriteArrayList<>();
    private final List<ChildProfiler.Participation> children = new CopyOnWriteArrayList<>();
    private final List<IdListener> listeners = new ArrayList<>();
    private boolean tracing;
    private boolean started;
    private boolean stopped;

    Participants(Findings findings, CaptureContext capture) {
        this.findings = findings;
        this.capture = capture;
    }

    List<Device> devices() {
        return devices;
    }

    /** Null with only the pool and the JVM, which want no ids. It leaves out later ones, so each pop follows a push. */
    @Nullable
    IdListener listener() {
        return listeners.isEmpty() ? null : new Listeners(List.copyOf(listeners));
    }

    void prepare(List<Device> offeredDevices, List<ChildProfiler> offeredChildren) {
        tracing = true;
        offeredDevices.forEach(this::admit);
        for (ChildProfiler child : offeredChildren) {
            findings.guard(
                    child,
                    "configure",
                    () -> child.configure(capture).ifPresent(part -> {
                        children.add(part);
                        if (!(child instanceof JvmProfiler)) {
                            listeners.add(new Ids(part, part::pushId, part::popId, findings));
                        }
                    }));
        }
    }

    void admit(Device device) {
        if (!stopped && findings.guard(device, "clear", device::clear) && (!tracing || enable(device))) {
            devices.add(device);
            if (!(device instanceof PoolDevice)) {
                listeners.add(new Ids(device, device::pushId, device::popId, findings));
            }
        }
    }

    void discardRecords() {
        for (Device device : devices) {
            flush(device);
            findings.guard(device, "clear", device::clear);
        }
    }

    void start() {
        if (!started && !stopped) {
            started = true;
            children.forEach(child -> findings.guard(child, "start", child::start));
        }
    }

    void traceDevices(boolean on) {
        if (on == tracing || stopped) {
            return;
        }
        tracing = on;
        for (Device device : devices) {
            findings.guard(device, "synchronize", device::synchronize);
            if (on) {
                flush(device);
                enable(device);
            } else {
                timed(Findings.Overhead.ENABLE_AND_DISABLE, device, "disable", device::disable);
                flush(device);
            }
        }
    }

    void stop() {
        traceDevices(false);
        if (started && !stopped) {
            children.forEach(child -> findings.guard(child, "stop", child::stop));
        }
        stopped = true;
    }

    void process(ChildContribution contribution) {
        children.forEach(child -> findings.guard(child, "process", () -> child.process(contribution)));
    }

    void release() {
        stop();
        devices.forEach(device -> findings.guard(device, "clear", device::clear));
        children.forEach(child -> findings.guard(child, "close", child::close));
    }

    private boolean enable(Device device) {
        return timed(Findings.Overhead.ENABLE_AND_DISABLE, device, "enable", () -> device.enable(capture));
    }

    private void flush(Device device) {
        timed(Findings.Overhead.FLUSH, device, "flush", device::flush);
    }

    private boolean timed(Findings.Overhead overhead, Device device, String action, Runnable call) {
        long start = capture.nanoTime();
        boolean worked = findings.guard(device, action, call);
        if (!(device instanceof PoolDevice)) {
            findings.took(overhead, capture.nanoTime() - start);
        }
        return worked;
    }

    private record Listeners(List<IdListener> all) implements IdListener {
        @Override
        public void pushed(boolean annotation, long id) {
            for (int i = 0; i < all.size(); i++) {
                all.get(i).pushed(annotation, id);
            }
        }

        @Override
        public void popped(boolean annotation) {
            for (int i = 0; i < all.size(); i++) {
                all.get(i).popped(annotation);
            }
        }
    }

    private record Ids(Object part, ObjLongConsumer<Device.IdKind> push, Consumer<Device.IdKind> pop, Findings findings)
            implements IdListener {
        @Override
        public void pushed(boolean annotation, long id) {
            findings.guard(part, "push an id", () -> push.accept(kind(annotation), id));
        }

        @Override
        public void popped(boolean annotation) {
            findings.guard(part, "pop an id", () -> pop.accept(kind(annotation)));
        }

        private static Device.IdKind kind(boolean annotation) {
            return annotation ? Device.IdKind.ANNOTATION : Device.IdKind.OPERATION;
        }
    }
}
