package dev.lungo.models;

import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checked access to a JSON object or to GGUF's metadata. A null counts as absent, and errors name the file and key. */
final class Settings {
    private final Path file;
    private final String prefix;
    private final Map<?, ?> values;
    private final Set<String> read = ConcurrentHashMap.newKeySet();

    Settings(Path file, String prefix, Map<?, ?> values) {
        this.file = file;
        this.prefix = prefix;
        this.values = values;
    }

    /** The object in a JSON file, which is empty if there is no such file. */
    static Settings read(Path file) {
        return of(file, "", parse(file, Map.of()));
    }

    /** The objects in a JSON file's list, which is empty if there is no such file. */
    static List<Settings> readList(Path file) {
        if (parse(file, List.of()) instanceof List<?> items) {
            return IntStream.range(0, items.size())
                    .mapToObj(i -> of(file, "[" + i + "].", items.get(i)))
                    .toList();
        }
        throw ModelFileException.damaged(file, "it should hold a JSON list");
    }

    private static Settings of(Path file, String prefix, @Nullable Object json) {
        if (json instanceof Map<?, ?> members) {
            return new Settings(file, prefix, members);
        }
        throw ModelFileException.damaged(file, "it should hold a JSON object");
    }

    private static @Nullable Object parse(Path file, Object absent) {
        if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            return absent;
        }
        FailedDownloads.check(file);
        try {
            return Json.read(file);
        } catch (IllegalArgumentException e) {
            throw new ModelFileException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw ModelFileException.unreadable(file, e);
        }
    }

    List<String> keys() {
        List<String> keys = new ArrayList<>();
        for (Object key : values.keySet()) {
            keys.add(String.valueOf(key));
        }
        return keys;
    }

    @Nullable
    Object get(String key) {
        read.add(key);
        return values.get(key);
    }

    boolean has(String key) {
        return get(key) != null;
    }

    /** The JSON object under a key. */
    Settings object(String key) {
        return new Settings(file, prefix + key + ".", has(key) ? as(key, Map.class, "an object") : Map.of());
    }

    /** Other values, whose errors name the same place. */
    Settings sibling(Map<?, ?> others) {
        return new Settings(file, prefix, others);
    }

    /** With the keys that it lacks taken from others. An explicit null stays. */
    Settings over(Settings others) {
        Map<Object, @Nullable Object> merged = new LinkedHashMap<>(others.values);
        merged.putAll(values);
        return sibling(merged);
    }

    /** The GGUF keys that start with {@code name} and a dot, without that start. */
    Settings group(String name) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        String start = name + ".";
        for (String key : keys()) {
            if (key.startsWith(start)) {
                members.put(key.substring(start.length()), get(key));
            }
        }
        return new Settings(file, prefix + start, members);
    }

    <T> T as(String key, Class<T> type, String description) {
        Object value = get(key);
        if (!type.isInstance(value)) {
            throw expected(key, description);
        }
        return type.cast(value);
    }

    String string(String key) {
        return as(key, String.class, "text");
    }

    String string(String key, String absent) {
        return has(key) ? string(key) : absent;
    }

    @Nullable
    String optionalString(String key) {
        return has(key) ? string(key) : null;
    }

    boolean flag(String key, boolean absent) {
        return has(key) ? as(key, Boolean.class, "true or false") : absent;
    }

    @Nullable
    Boolean optionalFlag(String key) {
        return has(key) ? flag(key, false) : null;
    }

    int integer(String key, int least, int most) {
        if (get(key) instanceof Number number) {
            double value = number.doubleValue();
            if (value >= least && value <= most && value == Math.rint(value)) {
                return (int) value;
            }
        }
        throw expected(key, "a whole number from %,d to %,d".formatted(least, most));
    }

    int size(String key, int most) {
        return integer(key, 1, most);
    }

    int size(String key, int most, int absent) {
        return has(key) ? size(key, most) : absent;
    }

    @Nullable
    Integer optionalInteger(String key) {
        return has(key) ? integer(key, Integer.MIN_VALUE, Integer.MAX_VALUE) : null;
    }

    double number(String key, double absent) {
        if (!has(key)) {
            return absent;
        }
        if (get(key) instanceof Number number && number.doubleValue() >= 0 && Float.isFinite(number.floatValue())) {
            return number.doubleValue();
        }
        throw expected(key, "a number that is not negative");
    }

    double positive(String key) {
        if (get(key) instanceof Number number && number.floatValue() > 0 && Float.isFinite(number.floatValue())) {
            return number.doubleValue();
        }
        throw expected(key, "a number above zero");
    }

    double positive(String key, double absent) {
        return has(key) ? positive(key) : absent;
    }

    @Nullable
    Float optionalFloat(String key) {
        return has(key) ? (float) number(key, 0) : null;
    }

    /** Refuses a setting that is anything but absent, false, zero or empty. */
    void requireOff(String key) {
        boolean off = switch (get(key)) {
            case null -> true;
            case Boolean flag -> !flag;
            case Number number -> number.doubleValue() == 0;
            case Map<?, ?> members -> members.isEmpty();
            default -> false;
        };
        if (!off) {
            throw unsupported(key, "Use a model without it.");
        }
    }

    /** The same for a setting that nothing has asked for, and so would be ignored. */
    void requireOffUnlessRead(String key) {
        if (!read.contains(key)) {
            requireOff(key);
        }
    }

    /** Refuses a setting that is present with any value but these. */
    void requireOneOf(String key, Object... implemented) {
        Object value = get(key);
        List<String> names = new ArrayList<>();
        for (Object candidate : implemented) {
            if (value == null
                    || value.equals(candidate)
                    || (value instanceof Number a
                            && candidate instanceof Number b
                            && a.doubleValue() == b.doubleValue())) {
                return;
            }
            names.add(candidate.toString());
        }
        throw unsupported(key, "Supported: " + String.join(", ", names) + ".");
    }

    ModelFileException unsupported(String key, String remedy) {
        return new ModelFileException("%s sets %s%s to %s, which Lungo does not implement. %s"
                .formatted(file, prefix, key, shown(key), remedy));
    }

    ModelFileException expected(String key, String description) {
        return invalid("%s%s should be %s, but is %s".formatted(prefix, key, description, shown(key)));
    }

    ModelFileException invalid(String problem) {
        return new ModelFileException("In %s, %s.".formatted(file, problem));
    }

    private String shown(String key) {
        Object value = get(key);
        String text = value == null ? "missing" : value instanceof String ? "\"" + value + "\"" : value.toString();
        return text.length() <= 80 ? text : text.substring(0, 77) + "...";
    }
}
