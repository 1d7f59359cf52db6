package dev.lungo.langchain4j;

import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.request.json.JsonAnyOfSchema;
import dev.langchain4j.model.chat.request.json.JsonArraySchema;
import dev.langchain4j.model.chat.request.json.JsonBooleanSchema;
import dev.langchain4j.model.chat.request.json.JsonEnumSchema;
import dev.langchain4j.model.chat.request.json.JsonIntegerSchema;
import dev.langchain4j.model.chat.request.json.JsonNullSchema;
import dev.langchain4j.model.chat.request.json.JsonNumberSchema;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonReferenceSchema;
import dev.langchain4j.model.chat.request.json.JsonSchemaElement;
import dev.langchain4j.model.chat.request.json.JsonStringSchema;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** LangChain4j's schemas as JSON. Lungo enforces a schema to the letter, so each is written to say what it means. */
final class SchemaWriter {
    private final Definitions definitions;

    private SchemaWriter(Definitions definitions) {
        this.definitions = definitions;
    }

    static String write(JsonSchemaElement root) {
        if (root instanceof JsonRawSchema raw) {
            return raw.schema();
        }
        SchemaWriter writer = new SchemaWriter(new Definitions(root));
        Map<String, String> keywords = writer.keywords(root);
        if (!writer.definitions.byName().isEmpty()) {
            keywords.put("$defs", named(writer.definitions.byName(), writer::schema));
        }
        return JsonText.object(keywords);
    }

    private String schema(JsonSchemaElement element) {
        return element instanceof JsonRawSchema raw ? raw.schema() : JsonText.object(keywords(element));
    }

    private Map<String, String> keywords(JsonSchemaElement element) {
        Map<String, String> keywords = switch (element) {
            case JsonStringSchema _ -> type("string");
            case JsonIntegerSchema _ -> type("integer");
            case JsonNumberSchema _ -> type("number");
            case JsonBooleanSchema _ -> type("boolean");
            case JsonNullSchema _ -> type("null");
            case JsonEnumSchema choice -> enumeration(choice);
            case JsonArraySchema array -> array(array);
            case JsonObjectSchema object -> object(object);
            case JsonAnyOfSchema choice ->
                keyword("anyOf", JsonText.array(choice.anyOf().stream().map(this::schema)));
            case JsonReferenceSchema reference -> keyword("$ref", JsonText.string(pointer(reference)));
            default ->
                throw new UnsupportedFeatureException("Lungo does not know the schema element %s. Use a JsonRawSchema."
                        .formatted(element.getClass().getName()));
        };
        if (element.description() != null) {
            keywords.put("description", JsonText.string(element.description()));
        }
        return keywords;
    }

    /** A JSON pointer in a URI's fragment, each with its own escapes. */
    private static String pointer(JsonReferenceSchema reference) {
        return "#/$defs/"
                + String.valueOf(reference.reference())
                        .replace("~", "~0")
                        .replace("/", "~1")
                        .replace("%", "%25");
    }

    private static Map<String, String> enumeration(JsonEnumSchema choice) {
        Map<String, String> keywords = type("string");
        keywords.put("enum", JsonText.array(choice.enumValues().stream().map(JsonText::string)));
        return keywords;
    }

    private Map<String, String> array(JsonArraySchema array) {
        Map<String, String> keywords = type("array");
        if (array.items() != null) {
            keywords.put("items", schema(array.items()));
        }
        return keywords;
    }

    private Map<String, String> object(JsonObjectSchema object) {
        Map<String, String> keywords = type("object");
        // A Map comes as an object without properties. Under an empty list of them, Lungo could write only {}.
        if (!object.properties().isEmpty()) {
            keywords.put("properties", named(object.properties(), this::property));
        }
        if (!object.required().isEmpty()) {
            keywords.put("required", JsonText.array(object.required().stream().map(JsonText::string)));
        }
        if (object.additionalProperties() != null) {
            keywords.put("additionalProperties", object.additionalProperties().toString());
        }
        return keywords;
    }

    /** In a tool's parameters LangChain4j requires every field, even a node's next node. A null lets that chain end. */
    private String property(JsonSchemaElement element) {
        return element instanceof JsonReferenceSchema && definitions.isEndless(element)
                ? "{\"anyOf\": [%s, {\"type\": \"null\"}]}".formatted(schema(element))
                : schema(element);
    }

    private static String named(Map<String, JsonSchemaElement> elements, Function<JsonSchemaElement, String> writer) {
        Map<String, String> members = new LinkedHashMap<>();
        elements.forEach((name, element) -> members.put(name, writer.apply(element)));
        return JsonText.object(members);
    }

    private static Map<String, String> type(String name) {
        return keyword("type", JsonText.string(name));
    }

    private static Map<String, String> keyword(String name, String json) {
        return new LinkedHashMap<>(Map.of(name, json));
    }
}
