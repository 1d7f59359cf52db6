package dev.lungo.runtime.recording;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The switch that every probe tests. Off, a probe costs one read of a field. */
public final class Recorder {
    public static final Recorder GLOBAL = new Recorder();

    private volatile @Nullable Recording active;
    private volatile Map<String, Object> poolProperties = Map.of("name", "CPU");

    public boolean isOn() {
        return active != null;
    }

    /** The calling thread's log, or null while nothing is being recorded. */
    public @Nullable ThreadLog log() {
        Recording recording = active;
        return recording == null ? null : recording.log();
    }

    /** The same, but also null while the worker pool is not traced. */
    public @Nullable ThreadLog poolLog() {
        Recording recording = active;
        return recording == null || !recording.tracesPool() ? null : recording.log();
    }

    public void recordInto(@Nullable Recording recording) {
        active = recording;
    }

    public Map<String, Object> poolProperties() {
        return poolProperties;
    }

    /** What traces say about the CPU, so that a reader can tell whether it is on the same one. */
    public void describePool(Map<String, Object> properties) {
        poolProperties = Map.copyOf(properties);
    }
}
