package dev.lungo.runtime.profiler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.runtime.recording.Recorder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A profiler of its own, on a clock that only the test moves. */
final class Rig implements Clock {
    static final long SECOND = 1_000_000_000;
    /** A midnight, so that the trace's times count from the start of the test. */
    static final long EPOCH_MILLIS = 20_000L * 86_400_000;
    /** The monotonic clock's origin is arbitrary, and may well be negative. */
    private static final long ORIGIN = -5 * SECOND;

    final Profiler profiler = new Profiler(new Recorder(), this, false);
    final ScriptedDevice device = new ScriptedDevice();
    final Profiler.Registration registration = profiler.register(device);

    long elapsedNanos;
    long dateErrorNanos;

    @Override
    public long nanos() {
        return ORIGIN + elapsedNanos;
    }

    @Override
    public long epochNanos() {
        return EPOCH_MILLIS * 1_000_000 + elapsedNanos + dateErrorNanos;
    }

    /** The clock's reading at this many microseconds of the trace. */
    static long us(long micros) {
        return ORIGIN + 1000 * micros;
    }

    void at(long micros) {
        elapsedNanos = 1000 * micros;
    }

    /** Ticks as the background thread would: again at once for as long as a tick asks for that. */
    long tickAt(double seconds) {
        elapsedNanos = Math.round(seconds * SECOND);
        long next;
        do {
            next = profiler.tick();
        } while (next == 0);
        return next;
    }

    Capture request(Path folder, String... lines) {
        return profiler.request(CaptureRequest.parse(String.join("\n", lines)).confinedTo(folder));
    }

    DirectCapture started(String... lines) {
        DirectCapture capture = profiler.configure(CaptureRequest.parse(String.join("\n", lines)));
        capture.start();
        return capture;
    }

    /** Captures the first millisecond. */
    Written capture(Runnable work, String... lines) {
        try (DirectCapture capture = started(lines)) {
            work.run();
            at(Math.max(1000, elapsedNanos / 1000));
            return Written.of(capture);
        }
    }

    /** A trace as another JSON parser sees it. */
    record Written(String text, JsonNode root) {
        static Written of(DirectCapture capture) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            capture.write(out);
            return of(out.toByteArray());
        }

        static Written of(Capture capture) throws IOException {
            assertThat(capture.status()).as(capture.toString()).isEqualTo(Capture.Status.WRITTEN);
            try (InputStream in =
                    new GZIPInputStream(Files.newInputStream(capture.file().orElseThrow()))) {
                return of(in.readAllBytes());
            }
        }

        private static Written of(byte[] bytes) {
            Written trace =
                    new Written(new String(bytes, UTF_8), JsonMapper.shared().readTree(bytes));
            trace.assertLanesNest();
            return trace;
        }

        List<JsonNode> events() {
            return root.get("traceEvents").valueStream().toList();
        }

        List<JsonNode> of(String category) {
            return events().stream()
                    .filter(event -> event.path("cat").asString("").equals(category))
                    .toList();
        }

        List<String> names(String category) {
            return of(category).stream()
                    .map(event -> event.get("name").asString())
                    .toList();
        }

        JsonNode only(String category, String name) {
            List<JsonNode> found = of(category).stream()
                    .filter(event -> event.get("name").asString().equals(name))
                    .toList();
            assertThat(found).as(name).hasSize(1);
            return found.getFirst();
        }

        String laneName(JsonNode slice) {
            return events().stream()
                    .filter(event -> event.get("name").asString().equals("thread_name")
                            && lane(event).equals(lane(slice)))
                    .map(event -> event.at("/args/name").asString())
                    .findFirst()
                    .orElseThrow();
        }

        long counter(String name) {
            return root.get("counters").required(name).longValue();
        }

        static long start(JsonNode event) {
            return Math.round(1000 * event.get("ts").doubleValue());
        }

        static long end(JsonNode event) {
            return start(event) + Math.round(1000 * event.get("dur").doubleValue());
        }

        private static String lane(JsonNode event) {
            return event.get("pid") + " " + event.get("tid");
        }

        private void assertLanesNest() {
            Map<String, Deque<Long>> ends = new HashMap<>();
            events().stream()
                    .filter(event -> event.get("ph").asString().equals("X"))
                    .sorted(Comparator.comparingLong(Written::start).thenComparingLong(event -> -end(event)))
                    .forEach(slice -> {
                        assertThat(start(slice)).isBetween(0L, end(slice));
                        Deque<Long> open = ends.computeIfAbsent(lane(slice), _ -> new ArrayDeque<>());
                        open.removeIf(end -> end <= start(slice));
                        assertThat(open.isEmpty() || end(slice) <= open.element())
                                .as("%s nests", slice)
                                .isTrue();
                        open.push(end(slice));
                    });
        }
    }
}
