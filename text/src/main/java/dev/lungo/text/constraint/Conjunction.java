package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Schemas that one value must all satisfy, with their references and {@code allOf} lists opened up. */
record Conjunction(List<SchemaNode> parts) {
    static final List<String> TYPES = List.of("object", "array", "string", "number", "integer", "boolean", "null");

    private static final int MAX_INCLUSION_DEPTH = 100;

    static Conjunction of(List<SchemaNode> nodes) {
        Map<String, SchemaNode> all = new LinkedHashMap<>();
        nodes.forEach(node -> include(node, all, new HashSet<>()));
        return new Conjunction(
                all.values().stream().filter(SchemaNode::constrains).toList());
    }

    Set<String> key() {
        return parts.stream().map(SchemaNode::key).collect(Collectors.toSet());
    }

    Stream<SchemaNode> having(String keyword) {
        return parts.stream().filter(part -> part.has(keyword));
    }

    boolean hasAny(Set<String> keywords) {
        return parts.stream().anyMatch(part -> part.hasAny(keywords));
    }

    int least(String keyword) {
        return parts.stream().mapToInt(part -> part.count(keyword, 0)).max().orElse(0);
    }

    int most(String keyword) {
        return parts.stream()
                .mapToInt(part -> part.count(keyword, Term.MANY))
                .min()
                .orElse(Term.MANY);
    }

    /** With "integer" wherever "number" is. */
    Set<String> allowedTypes() {
        Set<String> allowed = new LinkedHashSet<>(TYPES);
        having("type").forEach(part -> {
            List<String> named = part.keywords().get("type") instanceof String one ? List.of(one) : part.texts("type");
            if (!TYPES.containsAll(named)) {
                throw part.fault("type", "must be one of " + String.join(", ", TYPES));
            }
            allowed.removeIf(type -> !named.contains(type) && !(type.equals("integer") && named.contains("number")));
        });
        return allowed;
    }

    /** Without a {@code type}, any other would be valid too, but the keywords show which the author meant. */
    Set<String> intendedTypes() {
        Set<String> hinted = new LinkedHashSet<>();
        Map.of(
                        "object", SchemaNode.OF_OBJECTS,
                        "array", SchemaNode.OF_ARRAYS,
                        "string", SchemaNode.OF_STRINGS,
                        "number", SchemaNode.OF_NUMBERS)
                .forEach((type, keywords) -> {
                    if (hasAny(keywords)) {
                        hinted.add(type);
                    }
                });
        return hinted.isEmpty() || having("type").findAny().isPresent() ? allowedTypes() : hinted;
    }

    /** The values that {@code enum} and {@code const} leave, if there is any such keyword. */
    Optional<List<@Nullable Object>> listedValues() {
        List<@Nullable Object> common = null;
        for (SchemaNode part : parts) {
            for (String keyword : List.of("enum", "const")) {
                if (part.has(keyword)) {
                    List<?> listed = keyword.equals("enum")
                            ? part.list(keyword)
                            : Collections.singletonList(part.keywords().get(keyword));
                    part.spend(size(listed));
                    common = common == null ? new ArrayList<>(listed) : common;
                    common.retainAll(new HashSet<>(listed));
                }
            }
        }
        return Optional.ofNullable(common);
    }

    Set<String> required() {
        Set<String> names = new LinkedHashSet<>();
        parts.forEach(part -> names.addAll(part.texts("required")));
        return names;
    }

    /** @param name null for a property that no part declares */
    Conjunction property(@Nullable String name) {
        List<SchemaNode> nodes = new ArrayList<>();
        for (SchemaNode part : parts) {
            if (name != null && part.properties().containsKey(name)) {
                nodes.add(part.property(name));
            } else if (part.has("additionalProperties")) {
                nodes.add(part.child("additionalProperties"));
            }
        }
        return of(nodes);
    }

    /** One conjunction for each branch of a part's {@code anyOf} or {@code oneOf}. */
    List<Conjunction> branches(SchemaNode part, String keyword) {
        List<Conjunction> branches = new ArrayList<>();
        for (SchemaNode branch : part.children(keyword)) {
            List<SchemaNode> nodes = new ArrayList<>(parts);
            nodes.replaceAll(node -> node.key().equals(part.key()) ? part.without(keyword) : node);
            nodes.add(branch);
            branches.add(of(nodes));
        }
        return branches;
    }

    /** Whether no value can satisfy both, as far as their types or a required property's values show. */
    boolean excludes(Conjunction other) {
        Set<String> shared = allowedTypes();
        shared.retainAll(other.allowedTypes());
        return shared.isEmpty()
                || listsOtherValuesThan(other)
                || (shared.equals(Set.of("object"))
                        && required().stream()
                                .filter(other.required()::contains)
                                .anyMatch(name -> property(name).listsOtherValuesThan(other.property(name))));
    }

    private boolean listsOtherValuesThan(Conjunction other) {
        return listedValues().isPresent()
                && other.listedValues().isPresent()
                && Collections.disjoint(comparable(), other.comparable());
    }

    /** 1 and 1.0 are one value. Objects and lists might hold such a pair, so they all count as alike. */
    private Set<Object> comparable() {
        Set<Object> values = new HashSet<>();
        for (Object value : listedValues().orElseThrow()) {
            values.add(
                    switch (value) {
                        case null -> Void.class;
                        case Number number -> number.doubleValue() + 0.0;
                        case Map<?, ?> _, List<?> _ -> Object.class;
                        default -> value;
                    });
        }
        return values;
    }

    /** The work of hashing or writing a value. */
    private static long size(@Nullable Object json) {
        return 4
                + switch (json) {
                    case String text -> text.length() / 8;
                    case Collection<?> items ->
                        items.stream().mapToLong(Conjunction::size).sum();
                    case Map<?, ?> members -> size(members.keySet()) + size(members.values());
                    case null, default -> 0;
                };
    }

    private static void include(SchemaNode node, Map<String, SchemaNode> all, Set<String> including) {
        if (!including.add(node.path())) {
            throw node.fault("includes itself");
        } else if (including.size() > MAX_INCLUSION_DEPTH) {
            throw node.fault("is included through more than " + MAX_INCLUSION_DEPTH + " others");
        }
        if (all.putIfAbsent(node.key(), node.without("$ref").without("allOf")) == null) {
            if (node.has("$ref")) {
                include(node.referenced(), all, including);
            }
            node.children("allOf").forEach(child -> include(child, all, including));
        }
        including.remove(node.path());
    }
}
