package dev.lungo.runtime.profiler;

/** A stretch of time that is being recorded. While no capture is running, its methods do nothing. */
public sealed interface Span extends AutoCloseable permits ThreadSpan, Activity {
    /** Whether arguments are kept, so that costly ones need not be computed otherwise. */
    boolean isRecorded();

    /** Adds an argument: a string, a number, a boolean, or a list or map of those. Anything else is written as text. */
    Span put(String key, Object value);

    @Override
    void close();
}
