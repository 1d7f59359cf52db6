package dev.lungo.engine.records;

import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The JSON schema of a Java record. */
public final class RecordSchema {
    private static final Map<Class<?>, Map<String, Object>> SIMPLE = simpleTypes();

    private final Map<String, Object> definitions = new LinkedHashMap<>();

    private RecordSchema() {}

    /** @throws IllegalArgumentException naming a component whose type has no JSON form here */
    public static Map<String, Object> of(Class<? extends Record> type) {
        RecordSchema schema = new RecordSchema();
        Map<String, Object> root = new LinkedHashMap<>(schema.describe(type, type.getSimpleName()));
        root.put("$defs", schema.definitions);
        return root;
    }

    private Map<String, Object> describe(Type type, String where) {
        if (type instanceof Class<?> plain) {
            Map<String, Object> simple =
                    SIMPLE.get(MethodType.methodType(plain).wrap().returnType());
            if (simple != null) {
                return simple;
            } else if (plain.isEnum()) {
                return Map.of(
                        "enum",
                        Stream.of(plain.getEnumConstants())
                                .map(one -> ((Enum<?>) one).name())
                                .toList());
            } else if (plain.isArray()) {
                return Map.of("type", "array", "items", describe(plain.componentType(), where));
            } else if (plain.isRecord()) {
                return reference(plain);
            }
        } else if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            Type raw = generic.getRawType();
            if (raw.equals(List.class) || raw.equals(Set.class)) {
                return Map.of("type", "array", "items", describe(arguments[0], where));
            } else if (raw.equals(Optional.class)) {
                return Map.of("anyOf", List.of(describe(arguments[0], where), Map.of("type", "null")));
            } else if (raw.equals(Map.class) && arguments[0].equals(String.class)) {
                return Map.of("type", "object", "additionalProperties", describe(arguments[1], where));
            }
        }
        throw new IllegalArgumentException(
                "%s has the type %s, which a reply cannot fill. Use strings, numbers, booleans, enums, dates, records, and lists, sets, maps or optionals of them."
                        .formatted(where, type.getTypeName()));
    }

    private Map<String, Object> reference(Class<?> type) {
        Map<String, Object> definition = new LinkedHashMap<>();
        if (definitions.putIfAbsent(type.getName(), definition) == null) {
            var _ = RecordReader.constructor(type);
            Map<String, Object> properties = new LinkedHashMap<>();
            for (RecordComponent component : type.getRecordComponents()) {
                String name = component.getName();
                properties.put(name, describe(component.getGenericType(), type.getSimpleName() + "." + name));
            }
            definition.put("type", "object");
            definition.put("properties", properties);
            definition.put("required", List.copyOf(properties.keySet()));
        }
        return Map.of("$ref", "#/$defs/" + type.getName());
    }

    private static Map<Class<?>, Map<String, Object>> simpleTypes() {
        Map<Class<?>, Map<String, Object>> types = new HashMap<>();
        types.put(String.class, Map.of("type", "string"));
        types.put(Boolean.class, Map.of("type", "boolean"));
        types.put(Byte.class, whole(Byte.MIN_VALUE, Byte.MAX_VALUE));
        types.put(Short.class, whole(Short.MIN_VALUE, Short.MAX_VALUE));
        types.put(Integer.class, whole(Integer.MIN_VALUE, Integer.MAX_VALUE));
        types.put(Long.class, whole(Long.MIN_VALUE, Long.MAX_VALUE));
        types.put(Float.class, Map.of("type", "number", "minimum", -3e38, "maximum", 3e38));
        types.put(Double.class, Map.of("type", "number"));
        types.put(LocalDate.class, Map.of("type", "string", "format", "date"));
        types.put(UUID.class, Map.of("type", "string", "format", "uuid"));
        return types;
    }

    private static Map<String, Object> whole(long least, long most) {
        return Map.of("type", "integer", "minimum", least, "maximum", most);
    }
}
