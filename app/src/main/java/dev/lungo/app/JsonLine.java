package dev.lungo.app;

import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** A JSON object on one line, with its members in the order given. */
final class JsonLine {
    private static final JsonFactory FACTORY = new JsonFactory();

    private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

    /** @param value null, a string, a boolean, a number, an array of ints or doubles, or another of these objects */
    JsonLine put(String name, @Nullable Object value) {
        members.put(name, value);
        return this;
    }

    @Override
    public String toString() {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            write(json, this);
        }
        return text.toString();
    }

    private static void write(JsonGenerator json, @Nullable Object value) {
        switch (value) {
            case null -> json.writeNull();
            case String text -> json.writeString(text);
            case Boolean truth -> json.writeBoolean(truth);
            // JSON has no infinity and no NaN.
            case Double number when !Double.isFinite(number) -> json.writeNull();
            case Double number -> json.writeNumber(number);
            case Integer number -> json.writeNumber(number);
            case int[] numbers -> json.writeArray(numbers, 0, numbers.length);
            case double[] numbers -> json.writeArray(numbers, 0, numbers.length);
            case JsonLine object -> {
                json.writeStartObject();
                object.members.forEach((name, member) -> write(json.writeName(name), member));
                json.writeEndObject();
            }
            default -> throw new IllegalArgumentException("No JSON form for " + value.getClass());
        }
    }
}
