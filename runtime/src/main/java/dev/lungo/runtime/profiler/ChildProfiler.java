package dev.lungo.runtime.profiler;

import java.util.Map;
import java.util.Optional;

/** Another source of events, which follows each capture. An exception costs only a warning. */
public interface ChildProfiler {
    /** Gets ready, during the warm-up. Empty declines this capture. */
    Optional<Participation> configure(CaptureContext capture);

    /** Its part in one capture. */
    interface Participation extends AutoCloseable {
        /** The window has opened. If a step opened it, this comes a moment later, from another thread. */
        default void start() {}

        default void stop() {}

        default void pushId(Device.IdKind kind, long id) {}

        default void popId(Device.IdKind kind) {}

        /** Comes after {@link #stop}, unless the capture was abandoned. */
        void process(Contribution trace);

        /** The last call of every capture, apart from the pops of ids that are still open. */
        @Override
        default void close() {}
    }

    /** The trace that is being made. */
    sealed interface Contribution permits ChildContribution {
        long startNanos();

        long endNanos();

        /** The name of the host's operation or annotation that had this id. */
        Optional<String> operationName(long id);

        /** Events of one track may overlap, and are clipped to the window. */
        void add(
                Category category, String track, String name, long startNanos, long endNanos, Map<String, ?> arguments);

        /** As one element of {@link Device#properties}. */
        void addDevice(Map<String, Object> properties);
    }
}
