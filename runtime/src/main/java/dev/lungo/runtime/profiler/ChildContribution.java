package dev.lungo.runtime.profiler;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.recording.Kind;
import dev.lungo.runtime.recording.Recording;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Collects what child profilers add to a trace. */
record ChildContribution(
        long startNanos, long endNanos, Recording recording, List<LooseEvent> events, List<Map<String, Object>> devices)
        implements ChildProfiler.Contribution {
    @Override
    public Optional<String> operationName(long id) {
        Kind kind = recording.kindIfKnown(id);
        return kind != null && (kind.isOperation() || kind == Kind.ANNOTATION)
                ? Optional.of(HostEvents.name(recording, (int) id))
                : Optional.empty();
    }

    @Override
    public void add(Category category, String track, String name, long start, long end, Map<String, ?> arguments) {
        events.add(new LooseEvent(
                requireNonNull(category),
                requireNonNull(track),
                requireNonNull(name),
                start,
                end,
                Map.copyOf(arguments)));
    }

    @Override
    public void addDevice(Map<String, Object> properties) {
        devices.add(Map.copyOf(properties));
    }
}
