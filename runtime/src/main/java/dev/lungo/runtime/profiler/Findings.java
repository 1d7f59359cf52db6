package dev.lungo.runtime.profiler;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** What a capture noticed about itself: counters, its own overhead, and log lines. Any thread may add to it. */
final class Findings {
    enum Counter {
        OUT_OF_RANGE,
        CLIPPED,
        FILTERED_CALLS,
        INVALID_CORRELATION_KIND,
        WORK_BEFORE_LAUNCH,
        UNKNOWN_RECORD_KIND,
        STOPPED_EARLY,
        EXTRA_BUFFERS
    }

    enum Overhead {
        FLUSH,
        ENABLE_AND_DISABLE
    }

    private static final int MAX_LINES = 200;

    private final Map<Counter, Long> counts = new EnumMap<>(Counter.class);
    private final Map<Overhead, LongSummaryStatistics> overheads = new EnumMap<>(Overhead.class);
    private final Map<System.Logger.Level, List<String>> lines = new EnumMap<>(System.Logger.Level.class);

    /** Gives the new count. */
    synchronized long count(Counter counter) {
        return counts.merge(counter, 1L, Long::sum);
    }

    synchronized void set(Counter counter, long count) {
        counts.put(counter, count);
    }

    synchronized void took(Overhead overhead, long nanos) {
        overheads.computeIfAbsent(overhead, _ -> new LongSummaryStatistics()).accept(nanos);
    }

    void warn(String message) {
        log(System.Logger.Level.WARNING, message);
    }

    void log(System.Logger.Level level, String message) {
        synchronized (this) {
            List<String> kept = lines.computeIfAbsent(level, _ -> new ArrayList<>());
            if (kept.size() == MAX_LINES) {
                return;
            }
            kept.add(Arguments.shorten(message));
        }
        logger().log(level, message);
    }

    static System.Logger logger() {
        return System.getLogger("dev.lungo.runtime.profiler");
    }

    /** Runs a device's or a child's code, whose failure must not reach the program. Says whether it worked. */
    boolean guard(Object part, String action, Runnable call) {
        try {
            call.run();
            return true;
        } catch (RuntimeException | LinkageError e) {
            warn(part.getClass().getName() + " failed to " + action + ": " + e);
            return false;
        }
    }

    synchronized Map<String, Long> counters() {
        Map<String, Long> all = new LinkedHashMap<>();
        for (Counter counter : Counter.values()) {
            all.put(counter.name().toLowerCase(Locale.ROOT), counts.getOrDefault(counter, 0L));
        }
        for (Overhead overhead : Overhead.values()) {
            LongSummaryStatistics samples = overheads.get(overhead);
            all.put(
                    "mean_" + overhead.name().toLowerCase(Locale.ROOT) + "_ns",
                    samples == null ? 0 : Math.round(samples.getAverage()));
        }
        return all;
    }

    synchronized Map<String, List<String>> linesByLevel() {
        Map<String, List<String>> copy = new LinkedHashMap<>();
        lines.forEach((level, kept) -> copy.put(level.name(), List.copyOf(kept)));
        return copy;
    }

    List<String> warnings() {
        return linesByLevel().getOrDefault("WARNING", List.of());
    }
}
