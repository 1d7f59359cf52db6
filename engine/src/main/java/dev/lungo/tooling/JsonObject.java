package dev.lungo.tooling;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object to write on one line, in the order given. Values are plain ones, other such objects, or lists of either. */
public final class JsonObject {
    private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

    public JsonObject put(String name, @Nullable Object value) {
        members.put(name, plain(value));
        return this;
    }

    public Map<String, @Nullable Object> members() {
        return members;
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof List<?> items) {
            List<@Nullable Object> plain = new ArrayList<>();
            items.forEach(item -> plain.add(plain(item)));
            return plain;
        }
        return value instanceof JsonObject object ? object.members : value;
    }

    @Override
    public String toString() {
        return JsonText.write(members);
    }
}
