package dev.lungo.tooling;

import dev.lungo.text.Json;
import org.jspecify.annotations.Nullable;

/** JSON as plain values: ordered maps, lists, strings, numbers, booleans and null. */
public final class JsonText {
    private JsonText() {}

    /** @throws IllegalArgumentException if the bytes are not one JSON value, or nest more than 200 deep */
    public static @Nullable Object parse(byte[] bytes, String source) {
        return Json.parse(bytes, source);
    }

    public static String write(@Nullable Object value) {
        return Json.writeCompact(value);
    }
}
