package dev.lungo.tooling;

import dev.lungo.LungoException;
import dev.lungo.engine.Failures;
import dev.lungo.text.Json;
import dev.lungo.text.TextBytes;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads the bytes of a user's file as text or as token ids. Its errors name the source. */
public final class FileContents {
    private FileContents() {}

    /** See {@link TextBytes#decode}. */
    public static String decode(byte[] bytes, String source) {
        return Failures.translate(() -> TextBytes.decode(bytes, source));
    }

    /** See {@link TextBytes#decodeExactly}. */
    public static String decodeExactly(byte[] bytes, String source) {
        return Failures.translate(() -> TextBytes.decodeExactly(bytes, source));
    }

    public static int[] parseIds(byte[] json, String source) {
        String expected = source + " should hold a JSON list of token ids, such as [1, 504, 28]";
        if (!(Failures.translate(() -> Objects.requireNonNullElse(Json.parse(json, source), "null"))
                instanceof List<?> items)) {
            throw new LungoException(expected + ".");
        }
        int[] ids = new int[items.size()];
        for (int i = 0; i < ids.length; i++) {
            Object item = items.get(i);
            if (!(item instanceof Long id) || id != id.intValue()) {
                String found = switch (item) {
                    case String _ -> "text in quotes";
                    case List<?> _, Map<?, ?> _ -> "a list or an object";
                    case null, default -> String.valueOf(item);
                };
                throw new LungoException("%s, but item %d is %s.".formatted(expected, i, found));
            }
            ids[i] = id.intValue();
        }
        return ids;
    }
}
