package dev.lungo.runtime.collectives;

import java.nio.file.Path;
import java.time.Duration;

/** How a job's ranks wait and what they record. Immutable. */
public final class GroupOptions {
    private static final int MAX_ENTRIES = 1_000_000;
    private static final GroupOptions DEFAULTS = new GroupOptions(
            Duration.ofMinutes(1).toNanos(), Path.of(System.getProperty("java.io.tmpdir")), 2000, false);

    final long timeoutNanos;
    final Path recorderFolder;
    final int recorderEntries;
    final boolean callStacks;

    private GroupOptions(long timeoutNanos, Path recorderFolder, int recorderEntries, boolean callStacks) {
        this.timeoutNanos = timeoutNanos;
        this.recorderFolder = recorderFolder;
        this.recorderEntries = recorderEntries;
        this.callStacks = callStacks;
    }

    public static GroupOptions defaults() {
        return DEFAULTS;
    }

    /** How long a call may wait, from 1 ms to a year; by default a minute. */
    public GroupOptions withTimeout(Duration timeout) {
        return new GroupOptions(nanos(timeout), recorderFolder, recorderEntries, callStacks);
    }

    /** Where each job gets a folder for its flight recorders; by default among the temporary files. */
    public GroupOptions withRecorderFolder(Path folder) {
        return new GroupOptions(timeoutNanos, folder.toAbsolutePath(), recorderEntries, callStacks);
    }

    /** How many of its latest calls each rank keeps; by default 2,000. */
    public GroupOptions withRecorderEntries(int entries) {
        if (entries < 1 || entries > MAX_ENTRIES) {
            throw new IllegalArgumentException(
                    "A flight recorder keeps 1 to %,d calls, not %,d.".formatted(MAX_ENTRIES, entries));
        }
        return new GroupOptions(timeoutNanos, recorderFolder, entries, callStacks);
    }

    /** Whether dumps show where each call was issued, which costs microseconds a call. */
    public GroupOptions withCallStacks(boolean recorded) {
        return new GroupOptions(timeoutNanos, recorderFolder, recorderEntries, recorded);
    }

    static long nanos(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(366)) > 0) {
            throw new IllegalArgumentException("A timeout must be from 1 ms to a year.");
        }
        return timeout.toNanos();
    }
}
