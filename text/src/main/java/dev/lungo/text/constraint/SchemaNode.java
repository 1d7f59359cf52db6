package dev.lungo.text.constraint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One schema within a document, with typed access to its keywords.
 *
 * @param path a JSON pointer behind the document's name, which also tells nodes apart
 */
record SchemaNode(Document document, String path, Map<?, ?> keywords) {
    /**
     * @param name what errors call it
     * @param grammar pays for all reading, since references can have one node read any number of times
     */
    record Document(String name, @Nullable Object root, Grammar grammar) {}

    static final Set<String> OF_OBJECTS = Set.of("properties", "required", "additionalProperties", "propertyNames");
    static final Set<String> OF_ARRAYS = Set.of("items", "prefixItems", "additionalItems", "minItems", "maxItems");
    static final Set<String> OF_STRINGS = Set.of("pattern", "minLength", "maxLength");
    static final Set<String> OF_NUMBERS = Set.of("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum");

    private static final Set<String> OF_ANY = Set.of("type", "enum", "const", "anyOf", "oneOf", "format");
    private static final Set<String> INCLUSIONS = Set.of("$ref", "allOf");
    private static final Set<String> NOTES = Set.of(
            "$schema",
            "$id",
            "$comment",
            "$defs",
            "definitions",
            "title",
            "description",
            "default",
            "examples",
            "example",
            "deprecated",
            "readOnly",
            "writeOnly",
            "discriminator",
            "nullable");
    /** Keywords that are not supported, with the value at which they ask for nothing. */
    private static final Map<String, Object> IDLE = Map.of("uniqueItems", false, "minProperties", 0L);

    static SchemaNode of(Document document, String path, @Nullable Object json) {
        Map<?, ?> keywords = switch (json) {
            case Boolean any -> any ? Map.of() : Map.of("enum", List.of());
            case Map<?, ?> map -> map;
            case null, default ->
                throw new SchemaNode(document, path, Map.of()).fault("must be an object, true or false");
        };
        SchemaNode node = new SchemaNode(document, path, keywords);
        node.spendOnCopy();
        keywords.forEach((key, value) -> {
            String name = String.valueOf(key);
            boolean known =
                    constrains(name) || INCLUSIONS.contains(name) || NOTES.contains(name) || name.startsWith("x-");
            if (!known && !(IDLE.containsKey(name) && IDLE.get(name).equals(value))) {
                throw node.fault(name, "is not a supported keyword");
            }
        });
        return node;
    }

    void spend(long work) {
        document.grammar().spend(work);
    }

    boolean has(String keyword) {
        spend(1);
        return keywords.containsKey(keyword);
    }

    boolean hasAny(Set<String> names) {
        return names.stream().anyMatch(this::has);
    }

    /** Whether it asks for anything, apart from what it includes. */
    boolean constrains() {
        return keywords.keySet().stream().anyMatch(key -> constrains(String.valueOf(key)));
    }

    SchemaNode without(String keyword) {
        spendOnCopy();
        Map<?, ?> rest = new LinkedHashMap<>(keywords);
        rest.remove(keyword);
        return new SchemaNode(document, path, rest);
    }

    SchemaNode child(String keyword) {
        return of(document, pathTo(keyword), keywords.get(keyword));
    }

    SchemaNode property(String name) {
        return of(
                document,
                pathTo("properties") + "/" + escape(name),
                properties().get(name));
    }

    Map<?, ?> properties() {
        return typed("properties", Map.class, "an object", Map.of());
    }

    List<SchemaNode> children(String keyword) {
        return IntStream.range(0, list(keyword).size())
                .mapToObj(i -> child(keyword, i))
                .toList();
    }

    SchemaNode child(String keyword, int index) {
        return of(document, pathTo(keyword) + "/" + index, list(keyword).get(index));
    }

    List<?> list(String keyword) {
        return typed(keyword, List.class, "a list", List.of());
    }

    List<String> texts(String keyword) {
        spend(4L * list(keyword).size());
        if (!list(keyword).stream().allMatch(String.class::isInstance)) {
            throw fault(keyword, "must hold only strings");
        }
        return list(keyword).stream().map(String::valueOf).toList();
    }

    String text(String keyword) {
        return typed(keyword, String.class, "a string", "");
    }

    int count(String keyword, int otherwise) {
        double count = typed(keyword, Number.class, "a number", otherwise).doubleValue();
        if (count < 0 || count != Math.rint(count)) {
            throw fault(keyword, "must be a whole number, 0 or more");
        }
        return (int) count;
    }

    BigDecimal number(String keyword) {
        Number number = typed(keyword, Number.class, "a number", 0);
        if (!Double.isFinite(number.doubleValue())) {
            throw fault(keyword, "must be a finite number");
        }
        return new BigDecimal(number.toString());
    }

    /** What {@code $ref} names. Nothing is ever fetched. */
    SchemaNode referenced() {
        String reference = text("$ref");
        spend(reference.length());
        if (!reference.equals("#") && !reference.startsWith("#/")) {
            throw fault("$ref", "must point into this schema, as #/$defs/name does");
        }
        String pointer;
        try {
            pointer = URLDecoder.decode(reference.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw fault("$ref", "has a broken % escape");
        }
        Object target = document.root();
        for (String part :
                pointer.equals("#") ? new String[0] : pointer.substring(2).split("/", -1)) {
            target = switch (target) {
                case Map<?, ?> map -> map.get(part.replace("~1", "/").replace("~0", "~"));
                case List<?> list
                when part.matches("\\d{1,9}") && Integer.parseInt(part) < list.size() ->
                    list.get(Integer.parseInt(part));
                case null, default -> null;
            };
        }
        if (target == null) {
            throw fault("$ref", "points to " + reference + ", which does not exist");
        }
        return of(document, pointer, target);
    }

    IllegalArgumentException fault(String keyword, String what) {
        return new SchemaNode(document, pathTo(keyword), keywords).fault(what);
    }

    IllegalArgumentException fault(String what) {
        return new IllegalArgumentException(
                "In %s, %s %s%s".formatted(document.name(), path, what, what.endsWith(".") ? "" : "."));
    }

    /** Equal for two nodes that ask for the same. */
    String key() {
        spendOnCopy();
        return path + " " + has("anyOf") + has("oneOf");
    }

    private void spendOnCopy() {
        spend(Grammar.TERM_WORK / 2 * (1L + keywords.size()) + path.length() / 8);
    }

    private <T> T typed(String keyword, Class<T> type, String kind, T otherwise) {
        Object value = keywords.get(keyword);
        if (has(keyword) && !type.isInstance(value)) {
            throw fault(keyword, "must be " + kind);
        }
        return value == null ? otherwise : type.cast(value);
    }

    private String pathTo(String keyword) {
        return path + "/" + escape(keyword);
    }

    private static String escape(String name) {
        return name.replace("~", "~0").replace("/", "~1");
    }

    private static boolean constrains(String keyword) {
        return Stream.of(OF_ANY, OF_OBJECTS, OF_ARRAYS, OF_STRINGS, OF_NUMBERS).anyMatch(set -> set.contains(keyword));
    }
}
