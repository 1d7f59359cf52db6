package dev.lungo.runtime.profiler;

import dev.lungo.runtime.recording.Recording;
import org.jspecify.annotations.Nullable;

/** A span that belongs to no thread. It is followed between captures too, since one may begin before it ends. */
final class Activity implements Span {
    final long startNanos;

    private final Profiler profiler;
    private final String track;
    private final String name;
    private @Nullable Arguments arguments;
    private long endNanos = Recording.UNFINISHED;

    Activity(Profiler profiler, String track, String name) {
        this.profiler = profiler;
        this.track = Arguments.shorten(track);
        this.name = Arguments.shorten(name);
        startNanos = profiler.clock().nanos();
    }

    @Override
    public boolean isRecorded() {
        return true;
    }

    @Override
    public synchronized Span put(String key, Object value) {
        arguments = Arguments.of(key, value, arguments);
        return this;
    }

    @Override
    public void close() {
        synchronized (this) {
            if (endNanos != Recording.UNFINISHED) {
                return;
            }
            endNanos = profiler.clock().nanos();
        }
        profiler.ended(this);
    }

    synchronized LooseEvent event() {
        return new LooseEvent(Category.ACTIVITY, track, name, startNanos, endNanos, Arguments.toMap(arguments));
    }
}
