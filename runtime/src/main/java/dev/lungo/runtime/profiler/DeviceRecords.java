package dev.lungo.runtime.profiler;

import java.util.Map;

/**
 * Takes a device's records, in any order. Times are on the capture's clock. A launch and its work share a correlation
 * id, and later launches have higher ones.
 */
public sealed interface DeviceRecords permits DeviceTimeline {
    enum Wait {
        /** The host waits for an event. */
        EVENT,
        /** A stream waits for an event. */
        STREAM_FOR_EVENT,
        /** The host waits for a stream. */
        STREAM,
        /** The host waits for a whole device. */
        DEVICE
    }

    /** The id that was on top of one of the launching thread's stacks. */
    void link(Device.IdKind kind, long correlation, long id);

    /** A link of some other kind, such as another tool's. */
    void invalidLink();

    void unknownRecord();

    /** @param thread the {@link Thread#threadId} of the caller */
    void launch(Category category, String name, long thread, long correlation, long startNanos, long endNanos);

    /**
     * A kernel, copy or fill. A collective is a kernel with the argument {@code Collective name}. Work that its launch
     * does not identify, as in a replayed graph, may name its operation in the argument {@code External id}.
     *
     * @param stream from 1
     */
    void work(
            Category category,
            String name,
            int device,
            int stream,
            long correlation,
            long startNanos,
            long endNanos,
            Map<String, ?> arguments);

    void eventRecorded(long event, int stream, long correlation);

    /** The stream and the event are ignored where the kind of wait has none. */
    void waited(Wait kind, int device, int stream, long event, long correlation, long startNanos, long endNanos);

    /** Time that the tracer itself took. */
    void overhead(String name, long startNanos, long endNanos);
}
