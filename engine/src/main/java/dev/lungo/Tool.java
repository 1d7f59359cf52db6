package dev.lungo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.text.Json;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import java.util.Map;

/** A function that a model may ask its caller to run. */
public final class Tool {
    private final String name;
    private final String description;
    private final String parameters;

    private Tool(String name, String description, String parameters) {
        this.name = name;
        this.description = description;
        this.parameters = parameters;
    }

    /**
     * @param name up to 128 ASCII letters, digits and {@code _ - . : /}
     * @param parameters the JSON schema of an object, to which every call's arguments are held
     * @throws IllegalArgumentException if the name is not allowed, or the schema is broken or not supported
     */
    public static Tool of(String name, String description, String parameters) {
        if (!name.matches("[\\w.:/-]{1,128}")) {
            throw new IllegalArgumentException("A tool's name must have 1 to 128 ASCII letters, digits and _ - . : /");
        }
        String source = "The parameter schema of the tool " + name;
        if (!(Json.parse(parameters.getBytes(UTF_8), source) instanceof Map<?, ?> schema)) {
            throw new IllegalArgumentException(source + " must be a JSON object.");
        }
        var _ = JsonSchema.compileObject(new Grammar(), schema, "the parameters of the tool " + name);
        return new Tool(name, requireNonNull(description, "description"), parameters);
    }

    /** A tool that takes no arguments. */
    public static Tool of(String name, String description) {
        return of(name, description, "{\"type\": \"object\", \"properties\": {}}");
    }

    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    public String parameters() {
        return parameters;
    }

    @Override
    public String toString() {
        return name;
    }
}
