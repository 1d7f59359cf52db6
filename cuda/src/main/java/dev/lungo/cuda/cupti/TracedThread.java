package dev.lungo.cuda.cupti;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** What the tracer knows of a platform thread. */
final class TracedThread {
    private static final ThreadLocal<TracedThread> CURRENT = ThreadLocal.withInitial(TracedThread::new);

    /** By which CUPTI names it, or 0 if the system does not say. */
    final int systemId = systemId();

    /** Who took each id that is open, the innermost first. Spans nest, so one stack serves both kinds. */
    final Deque<Optional<Attachment>> takers = new ArrayDeque<>();

    private TracedThread() {}

    static TracedThread current() {
        return CURRENT.get();
    }

    private static int systemId() {
        try {
            return Integer.parseInt(String.valueOf(
                    Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName()));
        } catch (IOException | NumberFormatException e) {
            return 0;
        }
    }
}
