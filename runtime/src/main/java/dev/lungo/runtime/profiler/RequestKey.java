package dev.lungo.runtime.profiler;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The keys of a request, each with the values that it takes. */
enum RequestKey {
    ACTIVITIES_ENABLED(Type.SWITCH),
    ACTIVITY_TYPES(Type.CATEGORIES),
    ACTIVITIES_DURATION_MSECS(1, 86_400_000),
    ACTIVITIES_DURATION_SECS(1, 86_400),
    ACTIVITIES_WARMUP_PERIOD_SECS(0, 86_400),
    /** Up to the year 2200, within which nanoseconds fit a long. */
    PROFILE_START_TIME(0, 7_258_118_400_000L),
    PROFILE_START_ITERATION(0, 1L << 60),
    PROFILE_START_ITERATION_ROUNDUP(1, Integer.MAX_VALUE),
    ACTIVITIES_ITERATIONS(0, Integer.MAX_VALUE),
    ACTIVITIES_WARMUP_ITERATIONS(0, Integer.MAX_VALUE),
    ACTIVITIES_LOG_FILE(Type.FILE),
    ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB(1, 16_384),
    CUPTI_PER_THREAD_BUFFER_ENABLED(Type.SWITCH),
    ACTIVITIES_DISPLAY_CUDA_SYNC_WAIT_EVENTS(Type.SWITCH),
    PROFILE_REPORT_INPUT_SHAPES(Type.SWITCH),
    PROFILE_PROFILE_MEMORY(Type.SWITCH),
    PROFILE_WITH_STACK(Type.SWITCH),
    PROFILE_WITH_FLOPS(Type.SWITCH),
    PROFILE_WITH_MODULES(Type.SWITCH),
    REQUEST_TRACE_ID(Type.TEXT),
    REQUEST_GROUP_TRACE_ID(Type.TEXT),
    HTA_NAMES(Type.SWITCH);

    private enum Type {
        SWITCH,
        NUMBER,
        CATEGORIES,
        FILE,
        TEXT
    }

    private final Type type;
    private final long least;
    private final long most;

    RequestKey(Type type) {
        this.type = type;
        least = 0;
        most = 0;
    }

    RequestKey(long least, long most) {
        type = Type.NUMBER;
        this.least = least;
        this.most = most;
    }

    static Optional<RequestKey> named(String name) {
        return Stream.of(values())
                .filter(key -> key.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** @throws IllegalArgumentException with what the key takes, to follow its name in a sentence */
    Object parse(String text) {
        return switch (type) {
            case SWITCH -> truth(text);
            case NUMBER -> number(text);
            case CATEGORIES ->
                Stream.of(text.split(",", -1)).map(RequestKey::category).collect(Collectors.toUnmodifiableSet());
            case FILE -> file(text);
            case TEXT -> text;
        };
    }

    private static boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "on", "1" -> true;
            case "false", "f", "no", "n", "off", "0" -> false;
            default -> throw new IllegalArgumentException("takes true or false");
        };
    }

    private long number(String text) {
        if (text.matches("[0-9]{1,18}") && Long.parseLong(text) >= least && Long.parseLong(text) <= most) {
            return Long.parseLong(text);
        }
        throw new IllegalArgumentException("takes a whole number from " + least + " to " + most);
    }

    private static Category category(String name) {
        return Stream.of(Category.values())
                .filter(category -> category.name().equalsIgnoreCase(name.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("takes a list of "
                        + Stream.of(Category.values()).map(Category::label).collect(Collectors.joining(", "))));
    }

    private static Path file(String text) {
        Path name = text.isEmpty() || text.contains("\0") ? null : Path.of(text).getFileName();
        if (name == null || name.toString().matches("\\.\\.?")) {
            throw new IllegalArgumentException("takes the name of a file");
        }
        return Path.of(text);
    }
}
