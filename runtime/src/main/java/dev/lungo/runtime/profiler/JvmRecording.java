package dev.lungo.runtime.profiler;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.RecordingState;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;

/** One capture's JFR recording. It runs from the warm-up on, since starting one takes too long for a window's edge. */
final class JvmRecording implements ChildProfiler.Participation {
    private static final String PAUSE = "jdk.GCPhasePause";
    private static final String COMPILATION = "jdk.Compilation";
    private static final String CLOCK = "dev.lungo.ProfilerClock";
    private static final Duration SHORTEST_COMPILATION = Duration.ofMillis(1);
    private static final long MAX_BYTES = 64 << 20;
    private static final int CLOSE_POLLS = 500;

    /** Ties the recorder's clock to the capture's. */
    @Name(CLOCK)
    @Label("Profiler clock")
    @Enabled(false)
    static final class ClockEvent extends Event {
        @SuppressWarnings("unused") // The recorder reads it.
        long nanos;
    }

    private final jdk.jfr.Recording recording = new jdk.jfr.Recording();
    private final Path file;

    private JvmRecording(Path file) {
        this.file = file;
    }

    static ChildProfiler.Participation begin() {
        try {
            JvmRecording flight = new JvmRecording(Files.createTempFile("lungo-", ".jfr"));
            try {
                flight.record();
            } catch (IOException | RuntimeException e) {
                flight.close();
                throw e;
            }
            return flight;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void record() throws IOException {
        recording.setName("Lungo profiler");
        recording.enable(PAUSE).withoutThreshold();
        recording.enable(COMPILATION).withThreshold(SHORTEST_COMPILATION);
        // Another thread's first recording would unregister the class if it were still being initialised.
        FlightRecorder.register(ClockEvent.class);
        recording.enable(ClockEvent.class).withoutStackTrace();
        recording.setMaxSize(MAX_BYTES);
        // When the JVM exits, the recorder's own hook writes the file.
        recording.setDestination(file);
        recording.setDumpOnExit(true);
        recording.start();
        markClock();
    }

    @Override
    public void stop() {
        markClock();
        // At exit, the recorder's hook would delete the data while this thread was still writing the file.
        if (isExiting()) {
            awaitDumpOnExit();
            return;
        }
        try {
            boolean _ = recording.stop();
        } catch (IllegalStateException stoppedAtExit) {
            awaitDumpOnExit();
        }
    }

    @Override
    public void process(ChildProfiler.Contribution trace) {
        try {
            long offset = clockOffset();
            try (RecordingFile events = new RecordingFile(file)) {
                while (events.hasMoreEvents()) {
                    add(events.readEvent(), offset, trace);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        recording.close();
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void awaitDumpOnExit() {
        for (int i = 0; i < CLOSE_POLLS && recording.getState() != RecordingState.CLOSED; i++) {
            LockSupport.parkNanos(Schedule.SECOND / 100);
        }
    }

    private static boolean isExiting() {
        try {
            boolean _ = Runtime.getRuntime().removeShutdownHook(new Thread("never a hook"));
            return false;
        } catch (IllegalStateException exiting) {
            return true;
        }
    }

    private static void add(RecordedEvent event, long offset, ChildProfiler.Contribution trace) {
        long start = nanos(event.getStartTime()) + offset;
        long end = nanos(event.getEndTime()) + offset;
        String type = event.getEventType().getName();
        if (end < trace.startNanos() || start > trace.endNanos()) {
            return;
        }
        if (type.equals(PAUSE)) {
            trace.add(Category.JVM, "GC pauses", "GC pause", start, end, Map.of("collection", event.getLong("gcId")));
        } else if (type.equals(COMPILATION) && event.getValue("method") instanceof RecordedMethod method) {
            String name = method.getType().getName() + "." + method.getName();
            trace.add(
                    Category.JVM, "JIT compilation", name, start, end, Map.of("level", event.getLong("compileLevel")));
        }
    }

    /** A mark reads the capture's clock after the recorder's, so the one that was delayed least has the least offset. */
    private long clockOffset() throws IOException {
        long offset = Long.MAX_VALUE;
        try (RecordingFile events = new RecordingFile(file)) {
            while (events.hasMoreEvents()) {
                RecordedEvent event = events.readEvent();
                if (event.getEventType().getName().equals(CLOCK)) {
                    offset = Math.min(offset, event.getLong("nanos") - nanos(event.getStartTime()));
                }
            }
        }
        if (offset == Long.MAX_VALUE) {
            throw new IOException("the flight recording has no mark of the clock");
        }
        return offset;
    }

    private static void markClock() {
        for (int i = 0; i < 3; i++) {
            ClockEvent mark = new ClockEvent();
            mark.begin();
            mark.nanos = System.nanoTime();
            mark.commit();
        }
    }

    private static long nanos(Instant instant) {
        return ChronoUnit.NANOS.between(Instant.EPOCH, instant);
    }
}
