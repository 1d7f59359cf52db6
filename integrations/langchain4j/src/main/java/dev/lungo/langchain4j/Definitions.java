package dev.lungo.langchain4j;

import dev.langchain4j.model.chat.request.json.JsonAnyOfSchema;
import dev.langchain4j.model.chat.request.json.JsonArraySchema;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonReferenceSchema;
import dev.langchain4j.model.chat.request.json.JsonSchemaElement;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * All that a schema's references can name. They look from the root, but for a list of recursive records LangChain4j
 * puts the definitions in the list's items, so they are gathered from every depth.
 */
final class Definitions {
    private final Map<String, JsonSchemaElement> byName = new LinkedHashMap<>();
    private final Set<String> endless = new HashSet<>();

    Definitions(JsonSchemaElement root) {
        gather(root);
        endless.addAll(byName.keySet());
        boolean shrank = true;
        while (shrank) {
            shrank = endless.removeAll(byName.entrySet().stream()
                    .filter(definition -> !isEndless(definition.getValue()))
                    .map(Map.Entry::getKey)
                    .toList());
        }
    }

    Map<String, JsonSchemaElement> byName() {
        return byName;
    }

    /** Whether no finite value fits, as when each node of a chain requires the next. */
    boolean isEndless(JsonSchemaElement element) {
        return switch (element) {
            case JsonReferenceSchema reference -> endless.contains(reference.reference());
            case JsonAnyOfSchema choice -> choice.anyOf().stream().allMatch(this::isEndless);
            case JsonObjectSchema object ->
                object.properties().entrySet().stream()
                        .anyMatch(property ->
                                object.required().contains(property.getKey()) && isEndless(property.getValue()));
            default -> false;
        };
    }

    private void gather(JsonSchemaElement element) {
        switch (element) {
            case JsonObjectSchema object -> {
                object.definitions().forEach(this::define);
                object.properties().values().forEach(this::gather);
            }
            case JsonArraySchema array when array.items() != null -> gather(array.items());
            case JsonAnyOfSchema choice -> choice.anyOf().forEach(this::gather);
            default -> {}
        }
    }

    private void define(String name, JsonSchemaElement definition) {
        JsonSchemaElement earlier = byName.putIfAbsent(name, definition);
        if (earlier == null) {
            gather(definition);
        } else if (!earlier.equals(definition)) {
            throw new IllegalArgumentException("A schema has two different definitions named '%s'.".formatted(name));
        }
    }
}
