package dev.lungo.runtime.profiler;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A span's arguments, the last first. They are immutable copies, since they are written later and by another thread. */
record Arguments(String key, Object value, @Nullable Arguments earlier) {
    private static final int MAX_TEXT = 4096;
    private static final int MAX_ELEMENTS = 4096;
    private static final int MAX_NESTING = 4;
    private static final int OBJECT_BYTES = 32;

    static Arguments of(String key, Object value, @Nullable Arguments earlier) {
        return new Arguments(shorten(key), copy(value), earlier);
    }

    static Map<String, Object> toMap(@Nullable Arguments last) {
        LinkedHashMap<String, Object> map = new LinkedHashMap<>();
        for (Arguments at = last; at != null; at = at.earlier) {
            map.putIfAbsent(at.key, at.value);
        }
        return map.reversed();
    }

    static String shorten(String text) {
        return text.length() <= MAX_TEXT
                ? text
                : text.substring(0, MAX_TEXT - 3).concat("...");
    }

    static Object copy(@Nullable Object value) {
        return copy(value, 0);
    }

    /** About what the value takes on the heap. */
    static long bytes(@Nullable Object value) {
        long bytes = OBJECT_BYTES;
        if (value instanceof String text) {
            bytes += text.length();
        } else if (value instanceof Map<?, ?> map) {
            bytes += bytes(map.keySet()) + bytes(map.values());
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                bytes += bytes(element);
            }
        }
        return bytes;
    }

    long lastBytes() {
        return bytes(key) + bytes(value);
    }

    private static Object copy(@Nullable Object value, int nesting) {
        if (value instanceof Boolean || value instanceof Integer || value instanceof Long || value instanceof Double) {
            return value;
        }
        if (value instanceof Number number) {
            return number.doubleValue();
        }
        if (nesting == MAX_NESTING && (value instanceof Collection || value instanceof Map)) {
            return "...";
        }
        if (value instanceof Collection<?> elements) {
            List<Object> list = new ArrayList<>();
            for (Iterator<?> each = elements.iterator(); each.hasNext() && list.size() < MAX_ELEMENTS; ) {
                list.add(copy(each.next(), nesting + 1));
            }
            return list;
        }
        if (value instanceof Map<?, ?> members) {
            Map<String, Object> map = new LinkedHashMap<>();
            members.entrySet().stream()
                    .limit(MAX_ELEMENTS)
                    .forEach(member ->
                            map.put(shorten(String.valueOf(member.getKey())), copy(member.getValue(), nesting + 1)));
            return map;
        }
        return shorten(String.valueOf(value));
    }
}
