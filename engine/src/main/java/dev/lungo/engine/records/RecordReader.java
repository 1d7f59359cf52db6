package dev.lungo.engine.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.LungoException;
import dev.lungo.engine.Failures;
import dev.lungo.text.Json;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.LocalDate;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a record from JSON that is valid under its {@link RecordSchema}. */
public final class RecordReader {
    private RecordReader() {}

    /** @throws LungoException if a record's own constructor refuses the values */
    public static <R extends Record> R read(String json, Class<R> type) {
        return type.cast(value(Json.parse(json.getBytes(UTF_8), "The reply"), type));
    }

    static Constructor<?> constructor(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
            if (!constructor.trySetAccessible()) {
                throw new IllegalArgumentException("%s is out of reach. Add 'opens %s to dev.lungo' to its module."
                        .formatted(type.getName(), type.getPackageName()));
            }
            return constructor;
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(type.getName() + " has no canonical constructor.", e);
        }
    }

    private static Object value(@Nullable Object json, Type type) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            Type element = arguments[arguments.length - 1];
            if (generic.getRawType().equals(Optional.class)) {
                return Optional.ofNullable(json).map(present -> value(present, element));
            } else if (json instanceof Map<?, ?> members) {
                Map<Object, Object> map = new LinkedHashMap<>();
                members.forEach((name, member) -> map.put(name, value(member, element)));
                return Collections.unmodifiableMap(map);
            }
            List<Object> items = ((List<?>) requireNonNull(json))
                    .stream().map(item -> value(item, element)).toList();
            return generic.getRawType().equals(Set.class)
                    ? Collections.unmodifiableSet(new LinkedHashSet<>(items))
                    : items;
        }
        Class<?> plain = (Class<?>) type;
        return switch (requireNonNull(json)) {
            case Map<?, ?> members -> record(members, plain);
            case List<?> items -> array(items, requireNonNull(plain.componentType()));
            case Number number ->
                number(number, MethodType.methodType(plain).wrap().returnType());
            case String text when plain == LocalDate.class -> LocalDate.parse(text);
            case String text when plain == UUID.class -> UUID.fromString(text);
            case String text
            when plain.isEnum() ->
                Stream.<Object>of(plain.getEnumConstants())
                        .filter(constant -> ((Enum<?>) constant).name().equals(text))
                        .findFirst()
                        .orElseThrow();
            default -> json;
        };
    }

    private static Object record(Map<?, ?> members, Class<?> type) {
        Object[] values = Stream.of(type.getRecordComponents())
                .map(component -> value(members.get(component.getName()), component.getGenericType()))
                .toArray();
        try {
            return constructor(type).newInstance(values);
        } catch (ReflectiveOperationException e) {
            Throwable cause = e instanceof InvocationTargetException && e.getCause() != null ? e.getCause() : e;
            throw new LungoException(
                    type.getSimpleName() + " refused the model's values: " + Failures.reason(cause), cause);
        }
    }

    private static Object array(List<?> items, Class<?> element) {
        Object array = Array.newInstance(element, items.size());
        for (int i = 0; i < items.size(); i++) {
            Array.set(array, i, value(items.get(i), element));
        }
        return array;
    }

    private static Object number(Number number, Class<?> boxed) {
        return switch (boxed.getSimpleName()) {
            case "Byte" -> number.byteValue();
            case "Short" -> number.shortValue();
            case "Integer" -> number.intValue();
            case "Long" -> number.longValue();
            case "Float" -> number.floatValue();
            default -> number.doubleValue();
        };
    }
}
