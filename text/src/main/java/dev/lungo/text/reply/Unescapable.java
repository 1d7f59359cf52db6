package dev.lungo.text.reply;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Refuses a tool's schema that asks for a marker within the very text that the marker ends. */
record Unescapable(String tool, String marker) {
    private static final Set<Object> NOTES = Set.of("description", "title");

    /** Looks at the strings and names in any JSON value. Backslashes are skipped, since patterns escape with them. */
    void refuseIn(String path, @Nullable Object json) {
        switch (json) {
            case String text
            when text.replace("\\", "").contains(marker) ->
                throw new IllegalArgumentException(
                        "In %s, %s asks for \"%s\", which this model's syntax for calls cannot write there. Change the schema."
                                .formatted(Wishes.parametersOf(tool), path, marker));
            case List<?> items -> items.forEach(item -> refuseIn(path, item));
            case Map<?, ?> members ->
                members.forEach((key, value) -> {
                    refuseIn(path + "/" + key, key);
                    if (!(NOTES.contains(key) && value instanceof String)) {
                        refuseIn(path + "/" + key, value);
                    }
                });
            case null, default -> {}
        }
    }
}
