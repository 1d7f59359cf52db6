package dev.lungo.runtime.profiler;

import java.util.OptionalLong;

/** What a device or a child profiler knows of the capture that it takes part in. Any thread may use it. */
public sealed interface CaptureContext permits Session {
    CaptureRequest request();

    /** The clock of all records, which is {@link System#nanoTime}. */
    long nanoTime();

    /** When the window is due to open, in milliseconds of the epoch. Empty unless the capture goes by time. */
    OptionalLong startEpochMillis();

    /** Takes room for records from the capture's cap. After false, keep no more: the capture is ending. */
    boolean reserve(long bytes);

    /** Gives back the room of records that have been thrown away. */
    void release(long bytes);

    /** Logs a line, and attaches it to the trace. */
    void log(System.Logger.Level level, String message);
}
