package dev.lungo.text;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Reads JSON into plain values: ordered maps, lists, strings, booleans, null, {@code Long} ({@code BigInteger} beyond
 * it) and {@code Double}. Only Jackson's streaming parser is loaded, which starts far sooner than its object mapper.
 */
public final class Json {
    /** The largest published {@code tokenizer.json} files have about 35 MB. */
    public static final int MAX_BYTES = 256 << 20;

    public static final int MAX_DEPTH = 200;

    // Python writes NaN and Infinity into configuration files.
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();

    private Json() {}

    /** @throws IllegalArgumentException if the file is too large or is not JSON */
    public static @Nullable Object read(Path file) throws IOException {
        if (Files.size(file) > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "%s is larger than the %d MB allowed for JSON.".formatted(file, MAX_BYTES >> 20));
        }
        return parse(Files.readAllBytes(file), file.toString());
    }

    /**
     * @param source names the bytes in errors
     * @throws IllegalArgumentException if the bytes are not one JSON value
     */
    public static @Nullable Object parse(byte[] bytes, String source) {
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), TextBytes.decode(bytes, source))) {
            if (parser.nextToken() == null) {
                throw new IllegalArgumentException(source + " is empty, but should hold JSON.");
            }
            Object value = value(parser);
            if (parser.nextToken() != null) {
                throw new IllegalArgumentException(source + " has more text after its JSON value.");
            }
            return value;
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            String line = at == null || at.getLineNr() < 1 ? "" : " at line " + at.getLineNr();
            throw new IllegalArgumentException(
                    "%s is not valid JSON%s: %s".formatted(source, line, e.getOriginalMessage()), e);
        }
    }

    /** On one line, with a space after each comma and colon, as models have mostly seen it. */
    public static String write(@Nullable Object value) {
        StringBuilder text = new StringBuilder();
        write(value, ", ", ": ", text);
        return text.toString();
    }

    /** Without any space. */
    public static String writeCompact(@Nullable Object value) {
        StringBuilder text = new StringBuilder();
        write(value, ",", ":", text);
        return text.toString();
    }

    private static void write(@Nullable Object value, String comma, String colon, StringBuilder text) {
        String separator = "";
        switch (value) {
            case Map<?, ?> members -> {
                text.append('{');
                for (Map.Entry<?, ?> member : members.entrySet()) {
                    write(String.valueOf(member.getKey()), comma, colon, text.append(separator));
                    write(member.getValue(), comma, colon, text.append(colon));
                    separator = comma;
                }
                text.append('}');
            }
            case List<?> items -> {
                text.append('[');
                for (Object item : items) {
                    write(item, comma, colon, text.append(separator));
                    separator = comma;
                }
                text.append(']');
            }
            case int[] numbers -> write(Arrays.stream(numbers).boxed().toList(), comma, colon, text);
            case double[] numbers -> write(Arrays.stream(numbers).boxed().toList(), comma, colon, text);
            case float[] numbers -> {
                text.append('[');
                for (float number : numbers) {
                    text.append(separator).append(Float.isFinite(number) ? Float.toString(number) : "null");
                    separator = comma;
                }
                text.append(']');
            }
            case String string -> {
                JsonStringEncoder.getInstance().quoteAsString(string, text.append('"'));
                text.append('"');
            }
            // JSON has no infinity and no NaN.
            case Double number when !Double.isFinite(number) -> text.append("null");
            case Float number when !Float.isFinite(number) -> text.append("null");
            case Number _, Boolean _ -> text.append(value);
            case null -> text.append("null");
            default ->
                throw new IllegalArgumentException(
                        "JSON has no form for a " + value.getClass().getTypeName());
        }
    }

    /** The value that starts at the parser's current token. */
    public static @Nullable Object value(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> members = new LinkedHashMap<>();
                for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                    parser.nextToken();
                    members.put(name, value(parser));
                }
                yield members;
            }
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(value(parser));
                }
                yield items;
            }
            case VALUE_STRING -> parser.getString();
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? parser.getBigIntegerValue()
                        : (Object) parser.getLongValue();
            case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            default -> null;
        };
    }
}
