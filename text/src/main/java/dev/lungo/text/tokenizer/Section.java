package dev.lungo.text.tokenizer;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object with typed members, whose errors say where it is. A null member counts as absent. */
record Section(String name, Map<?, ?> members) {
    private static final int MAX_QUOTED = 60;

    static Section of(String name, @Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            return new Section(name, members);
        }
        throw new IllegalArgumentException(name + " should be a JSON object.");
    }

    /** Text from a file, cut to fit one line of a message. */
    static String quote(String text) {
        String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
        return '"' + shown.replace("\n", "\\n").replace("\r", "\\r") + '"';
    }

    @Nullable
    Object get(String key) {
        return members.get(key);
    }

    boolean has(String key) {
        return get(key) != null;
    }

    String type() {
        return string("type");
    }

    Section section(String key) {
        return of(name + "." + key, get(key));
    }

    String string(String key) {
        if (get(key) instanceof String text) {
            return text;
        }
        throw malformed(key, "a string");
    }

    String string(String key, String absent) {
        return has(key) ? string(key) : absent;
    }

    boolean flag(String key, boolean absent) {
        if (get(key) instanceof Boolean flag) {
            return flag;
        }
        if (has(key)) {
            throw malformed(key, "true or false");
        }
        return absent;
    }

    int integer(String key, int absent, int most) {
        if (get(key) instanceof Long value && value >= 0 && value <= most) {
            return value.intValue();
        }
        if (has(key)) {
            throw malformed(key, "a whole number from 0 to %,d".formatted(most));
        }
        return absent;
    }

    List<?> list(String key) {
        if (get(key) instanceof List<?> items) {
            return items;
        }
        if (has(key)) {
            throw malformed(key, "a list");
        }
        return List.of();
    }

    List<Section> sections(String key) {
        List<Section> sections = new ArrayList<>();
        for (Object item : list(key)) {
            sections.add(of(name + "." + key + "[" + sections.size() + "]", item));
        }
        return sections;
    }

    /** Refuses settings that would otherwise be ignored. */
    void allowOnly(String... keys) {
        List<String> known = List.of(keys);
        for (Map.Entry<?, ?> member : members.entrySet()) {
            if (member.getValue() != null && !known.contains(String.valueOf(member.getKey()))) {
                throw unsupported("the setting " + quote(String.valueOf(member.getKey())));
            }
        }
    }

    IllegalArgumentException malformed(String key, String expected) {
        return new IllegalArgumentException("%s.%s should be %s.".formatted(name, key, expected));
    }

    IllegalArgumentException unsupported(String what) {
        return new IllegalArgumentException("%s has %s, which Lungo does not support.".formatted(name, what));
    }

    IllegalArgumentException unsupportedType() {
        return unsupported("the type " + quote(type()));
    }
}
