package dev.lungo.runtime.profiler;

import dev.lungo.runtime.recording.Kind;
import dev.lungo.runtime.recording.Recording;
import dev.lungo.runtime.recording.ThreadLog;
import org.jspecify.annotations.Nullable;

/** A span that nests among its thread's others. */
final class ThreadSpan implements Span {
    static final ThreadSpan UNRECORDED = new ThreadSpan(null, Recording.NONE);

    private final @Nullable ThreadLog log;
    private final int id;

    private ThreadSpan(@Nullable ThreadLog log, int id) {
        this.log = log;
        this.id = id;
    }

    static ThreadSpan begin(ThreadLog log, Kind kind, String name) {
        String kept = Arguments.shorten(name);
        int id = log.recording().budget().reserve(Arguments.bytes(kept)) ? log.begin(kind, kept) : Recording.NONE;
        return id == Recording.NONE ? UNRECORDED : new ThreadSpan(log, id);
    }

    @Override
    public boolean isRecorded() {
        return log != null;
    }

    @Override
    public Span put(String key, Object value) {
        if (log != null) {
            Recording recording = log.recording();
            Arguments more = Arguments.of(key, value, (Arguments) recording.note(id));
            if (recording.budget().reserve(more.lastBytes())) {
                recording.setNote(id, more);
            }
        }
        return this;
    }

    /** Another thread cannot reach this one's stack, so there the span stays open until the one around it ends. */
    @Override
    public void close() {
        if (log != null && log.threadId() == Thread.currentThread().threadId()) {
            log.end(id);
        }
    }
}
