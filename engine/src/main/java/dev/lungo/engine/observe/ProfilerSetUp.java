package dev.lungo.engine.observe;

import dev.lungo.graph.backend.Release;
import dev.lungo.runtime.profiler.Profiler;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** Tells the profiler of Lungo, and has it watch the file that the environment names. */
public final class ProfilerSetUp {
    private static final AtomicBoolean DONE = new AtomicBoolean();

    private ProfilerSetUp() {}

    public static void once() {
        if (DONE.getAndSet(true)) {
            return;
        }
        Profiler.global().putVersion("lungo", Release.version());
        String watched = System.getenv("LUNGO_PROFILE_WATCH");
        if (watched == null || watched.isBlank()) {
            return;
        }
        try {
            Path file = Path.of(watched).toAbsolutePath();
            var _ = Profiler.global().watch(file, Objects.requireNonNullElse(file.getParent(), file));
        } catch (IllegalArgumentException e) {
            System.getLogger("dev.lungo")
                    .log(System.Logger.Level.WARNING, "LUNGO_PROFILE_WATCH is ignored. " + e.getMessage());
        }
    }
}
