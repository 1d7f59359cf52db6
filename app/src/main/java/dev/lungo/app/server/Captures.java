package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.Fields;
import dev.lungo.app.server.api.Value;
import dev.lungo.app.trace.DeviceLimits;
import dev.lungo.app.trace.Report;
import dev.lungo.runtime.profiler.Capture;
import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Machine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The profiler's admin routes. The latest traces stay in a private folder until the server ends. Thread-safe. */
final class Captures implements AutoCloseable {
    private static final int MAX_KEPT = 8;
    private static final int MAX_MILLIS = 600_000;
    private static final int USUAL_MILLIS = 2000;

    /** Long enough for the profiler to get its buffers and devices ready. */
    private static final int LEAD_MILLIS = 300;

    private final Models models;
    private final IdleTuner tuner;
    private final SequencedMap<String, Capture> kept = new LinkedHashMap<>();
    private final Map<Map<String, ?>, Optional<Machine.Limits>> measured = new ConcurrentHashMap<>();
    private @Nullable Path folder;

    Captures(Models models, IdleTuner tuner) {
        this.models = models;
        this.tuner = tuner;
    }

    synchronized JsonObject start(Fields request) throws IOException {
        String keys = keys(request);
        if (folder == null) {
            folder = Files.createTempDirectory("lungo-captures");
        }
        Capture capture = Profiler.global().request(CaptureRequest.parse(keys).confinedTo(folder));
        if (capture.status() == Capture.Status.REFUSED) {
            throw new ApiException(409, "capture_refused", capture.reason().orElse("The profiler refused."));
        }
        kept.put(Long.toString(capture.id()), capture);
        if (kept.size() > MAX_KEPT) {
            Files.deleteIfExists(kept.pollFirstEntry().getValue().file().orElseThrow());
        }
        return describe(capture);
    }

    /** The request's own keys come last, and so count. */
    private static String keys(Fields request) {
        int millis = request.get("duration_ms")
                .map(value -> value.within(1, MAX_MILLIS))
                .orElse(USUAL_MILLIS);
        Map<?, ?> own = request.get("keys").map(Value::map).orElse(Map.of());
        request.refuseOthers();
        List<String> lines = new ArrayList<>(List.of(
                "ACTIVITIES_DURATION_MSECS=" + millis,
                "PROFILE_REPORT_INPUT_SHAPES=true",
                "ACTIVITIES_WARMUP_PERIOD_SECS=0"));
        if (own.keySet().stream().noneMatch(key -> key.toString().matches("(?i).*(START|WARMUP).*"))) {
            lines.add("PROFILE_START_TIME=" + (System.currentTimeMillis() + LEAD_MILLIS));
        }
        own.forEach((key, value) -> {
            String line = key + "=" + value;
            if (line.lines().count() > 1 || key.toString().matches("(?i).*LOG_FILE.*")) {
                throw request.require("keys").invalid("cannot name a file, or have a line break");
            }
            lines.add(line);
        });
        return String.join("\n", lines);
    }

    JsonObject status(String id) {
        return describe(named(id));
    }

    JsonObject stop(String id) {
        named(id).stop();
        return status(id);
    }

    Path trace(String id) {
        Capture capture = named(id);
        if (capture.status() != Capture.Status.WRITTEN) {
            throw new ApiException(
                    409, "capture_not_written", "Capture %s has no trace: it is %s.".formatted(id, state(capture)));
        }
        return capture.file().orElseThrow();
    }

    byte[] report(String id) throws IOException {
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        Report.of(trace(id), new DeviceLimits(null, null, this::limits), 0, Double.POSITIVE_INFINITY)
                .write(page);
        return page.toByteArray();
    }

    /** Measuring takes every core for seconds, so it would slow requests down, and they would spoil it. */
    private Optional<Machine.Limits> limits(Map<String, ?> device) {
        if (measured.containsKey(device) || !models.areIdle()) {
            return measured.getOrDefault(device, Optional.empty());
        }
        long steps = steps();
        tuner.beginWork();
        try {
            Optional<Machine.Limits> limits = Machine.measureLimits(device);
            if (steps() != steps) {
                return Optional.empty();
            }
            measured.put(device, limits);
            return limits;
        } finally {
            tuner.endWork();
        }
    }

    private long steps() {
        return models.all().stream()
                .mapToLong(hosted -> hosted.model().statistics().steps())
                .sum();
    }

    private synchronized Capture named(String id) {
        Capture capture = kept.get(id);
        if (capture == null) {
            throw new ApiException(
                    404,
                    "capture_not_found",
                    "There is no capture %s. The latest %d are kept.".formatted(ApiException.quote(id), MAX_KEPT));
        }
        return capture;
    }

    private static String state(Capture capture) {
        return capture.status().name().toLowerCase(Locale.ROOT);
    }

    private static JsonObject describe(Capture capture) {
        return new JsonObject()
                .put("id", Long.toString(capture.id()))
                .put("status", state(capture))
                .put("reason", capture.reason().orElse(null))
                .put("warnings", capture.warnings());
    }

    @Override
    public synchronized void close() {
        try {
            for (Capture capture : kept.values()) {
                capture.stop();
                var _ = capture.await(Duration.ofSeconds(10));
                Files.deleteIfExists(capture.file().orElseThrow());
            }
            if (folder != null) {
                Files.deleteIfExists(folder);
            }
        } catch (IOException e) {
            System.getLogger("dev.lungo").log(System.Logger.Level.WARNING, "Captures were left in " + folder, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
