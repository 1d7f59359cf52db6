package dev.lungo.models;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the settings worth showing. It checks nothing, so that a model that cannot run can still be looked at. */
final class Summary {
    private final Map<String, String> lines = new LinkedHashMap<>();

    /** Shows the first of the keys that is set, unless the label has a value already. */
    Summary add(String label, Settings settings, String... keys) {
        for (String key : keys) {
            add(label, settings.get(key));
        }
        return this;
    }

    Summary add(String label, @Nullable Object value) {
        if (value != null) {
            boolean whole = value instanceof Double number && number == number.longValue();
            lines.putIfAbsent(label, whole ? Long.toString(((Double) value).longValue()) : value.toString());
        }
        return this;
    }

    Map<String, String> lines() {
        return Collections.unmodifiableMap(lines);
    }
}
