package dev.lungo.runtime.profiler;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A capture's settings, from lines of {@code KEY=value}. Immutable. {@code docs/profiler.md} lists the keys. */
public final class CaptureRequest {
    static final int MAX_CHARACTERS = 65_536;

    private static final int MAX_QUOTED = 80;

    private final Map<RequestKey, Object> values;
    private final List<String> warnings;
    private final @Nullable Path folder;

    private CaptureRequest(Map<RequestKey, Object> values, List<String> warnings, @Nullable Path folder) {
        this.values = values;
        this.warnings = warnings;
        this.folder = folder;
    }

    /**
     * An unknown key gives a warning with the capture. Of a repeated key the last value counts.
     *
     * @throws IllegalArgumentException for a bad line or value, which it names
     */
    public static CaptureRequest parse(String text) {
        if (text.length() > MAX_CHARACTERS) {
            throw new IllegalArgumentException("A request may have up to " + MAX_CHARACTERS + " characters.");
        }
        Map<RequestKey, Object> values = new EnumMap<>(RequestKey.class);
        List<String> warnings = new ArrayList<>();
        List<String> lines = text.replaceFirst("^\uFEFF", "").lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).replaceFirst("(^|\\s)#.*", "").strip();
            if (!line.isEmpty()) {
                parseLine(line, "Line " + (i + 1), values, warnings);
            }
        }
        CaptureRequest request = new CaptureRequest(values, warnings, null);
        if (!request.byIteration() && values.containsKey(RequestKey.ACTIVITIES_ITERATIONS)) {
            warnings.add(
                    "ACTIVITIES_ITERATIONS is ignored without PROFILE_START_ITERATION: this capture goes by time.");
        }
        return request;
    }

    private static void parseLine(String line, String where, Map<RequestKey, Object> values, List<String> warnings) {
        String[] parts = line.split("=", 2);
        String name = parts[0].strip();
        if (parts.length < 2 || !name.matches("\\w+")) {
            throw new IllegalArgumentException(where + " is not KEY=value: " + quote(line) + ".");
        }
        RequestKey key = RequestKey.named(name).orElse(null);
        if (key == null) {
            warnings.add(where + " has the unknown key " + quote(name) + ", which is ignored.");
            return;
        }
        try {
            Object value = key.parse(parts[1].strip());
            if (key == RequestKey.ACTIVITIES_DURATION_SECS) {
                values.put(RequestKey.ACTIVITIES_DURATION_MSECS, 1000 * (Long) value);
            } else {
                values.put(key, value);
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    where + ": " + key + " " + e.getMessage() + ", not " + quote(parts[1].strip()) + ".", e);
        }
    }

    private static String quote(String text) {
        String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
        return "'" + shown.replaceAll("\\p{Cc}", "?") + "'";
    }

    /**
     * The same request with its trace kept in one folder, for requests from people who may not write elsewhere.
     *
     * @throws IllegalArgumentException if it names a file by anything but a plain name
     */
    public CaptureRequest confinedTo(Path outputFolder) {
        if (values.get(RequestKey.ACTIVITIES_LOG_FILE) instanceof Path file
                && (file.getRoot() != null || file.getNameCount() > 1)) {
            throw new IllegalArgumentException(
                    "ACTIVITIES_LOG_FILE takes a name without a folder here, not " + quote(file.toString()) + ".");
        }
        return new CaptureRequest(values, warnings, outputFolder);
    }

    public Set<Category> categories() {
        Set<Category> categories = EnumSet.allOf(Category.class);
        if (values.get(RequestKey.ACTIVITY_TYPES) instanceof Set<?> chosen) {
            categories.retainAll(chosen);
        }
        return categories;
    }

    /** The length of a window that goes by time. */
    public Duration duration() {
        return Duration.ofMillis(number(RequestKey.ACTIVITIES_DURATION_MSECS, 500));
    }

    /** Whether a device that has the choice should keep a buffer for each thread. */
    public boolean perThreadBuffers() {
        return isOn(RequestKey.CUPTI_PER_THREAD_BUFFER_ENABLED);
    }

    boolean byIteration() {
        return values.containsKey(RequestKey.PROFILE_START_ITERATION)
                || values.containsKey(RequestKey.PROFILE_START_ITERATION_ROUNDUP);
    }

    boolean isOn(RequestKey key) {
        boolean byDefault =
                key == RequestKey.ACTIVITIES_ENABLED || key == RequestKey.ACTIVITIES_DISPLAY_CUDA_SYNC_WAIT_EVENTS;
        return values.get(key) instanceof Boolean on ? on : byDefault;
    }

    long number(RequestKey key, long otherwise) {
        return values.get(key) instanceof Long number ? number : otherwise;
    }

    @Nullable
    String text(RequestKey key) {
        return (String) values.get(key);
    }

    List<String> warnings() {
        return warnings;
    }

    /** With the process id before the extension, so that ranks which share a request do not share a file. */
    Path file(long pid, long captureId) {
        Path named = values.get(RequestKey.ACTIVITIES_LOG_FILE) instanceof Path file
                ? file
                : Path.of(
                        folder == null ? System.getProperty("java.io.tmpdir") : "",
                        "lungo-trace-" + captureId + ".json.gz");
        String name = String.valueOf(named.getFileName()).replaceFirst("(\\.json)?(\\.gz)?$", "_" + pid + "$0");
        return (folder == null ? named.resolveSibling(name) : folder.resolve(name)).toAbsolutePath();
    }
}
