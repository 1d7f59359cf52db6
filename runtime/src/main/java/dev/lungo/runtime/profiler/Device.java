package dev.lungo.runtime.profiler;

import java.util.List;
import java.util.Map;

/**
 * A tracer of work that runs on streams, such as CUPTI or ROCm's. Its records may arrive late and in any order. All
 * methods but the two for ids are called by one thread at a time, and an exception costs only a warning.
 */
public interface Device {
    /** The two stacks of ids that each thread has. */
    enum IdKind {
        OPERATION,
        ANNOTATION
    }

    /** For each device that it traces: an integer {@code id}, a {@code name}, and anything else. */
    List<Map<String, Object>> properties();

    /** Starts tracing. Within a capture this may follow {@link #disable}, and must then keep the records. */
    void enable(CaptureContext capture);

    void disable();

    /** Waits for the work that has been launched. */
    default void synchronize() {}

    /** Makes all records of finished work readable. */
    void flush();

    /** Throws the readable records away. */
    void clear();

    void read(DeviceRecords into);

    /** On a thread that begins an operation or annotation. Launches are linked to the top of each stack. */
    default void pushId(IdKind kind, long id) {}

    /** Follows every push on its thread, even if the capture has ended meanwhile. */
    default void popId(IdKind kind) {}
}
