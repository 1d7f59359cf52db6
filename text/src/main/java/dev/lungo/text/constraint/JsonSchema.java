package dev.lungo.text.constraint;

import dev.lungo.text.Json;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compiles a JSON schema. Every text of the result is valid, though not every valid text is in it. */
public final class JsonSchema {
    private static final int MAX_DEPTH = 150;
    /** Looking a subschema up takes about as long as making ten terms. */
    private static final int LOOKUP_WORK = 10 * Grammar.TERM_WORK;

    private static final String NO_OBJECT = "cannot be satisfied by any object, and an object is needed here";

    private final Grammar grammar;
    private final SchemaNode root;
    private final Scalars scalars;
    private final Containers containers;
    private final Map<Set<String>, Term> compiled = new HashMap<>();
    private final Map<Set<String>, Shape.Reference> open = new HashMap<>();
    private final Set<Shape.Reference> recursive = new LinkedHashSet<>();

    private JsonSchema(Grammar grammar, @Nullable Object json, String name) {
        this.grammar = grammar;
        root = SchemaNode.of(new SchemaNode.Document(name, json, grammar), "#", json);
        scalars = new Scalars(grammar);
        containers = new Containers(grammar, scalars, this::value);
    }

    /**
     * @param json as {@link Json} gives it
     * @param name what errors call it, such as "the schema"
     * @throws IllegalArgumentException with the path of what is broken or not supported
     */
    public static Term compile(Grammar grammar, @Nullable Object json, String name) {
        JsonSchema schema = new JsonSchema(grammar, json, name);
        return schema.compile(List.of(schema.root), "cannot be satisfied by any value that may be written here");
    }

    /** The same for only those of its values that are objects. */
    public static Term compileObject(Grammar grammar, @Nullable Object json, String name) {
        JsonSchema schema = new JsonSchema(grammar, json, name);
        return schema.compile(schema.rootAsObject(), NO_OBJECT);
    }

    /** The same objects, member by member. So the schema may not offer a choice of whole objects. */
    public static Members compileMembers(Grammar grammar, @Nullable Object json, String name) {
        JsonSchema schema = new JsonSchema(grammar, json, name);
        Conjunction object = Conjunction.of(schema.rootAsObject());
        for (String keyword : List.of("anyOf", "oneOf", "enum", "const")) {
            object.having(keyword).findFirst().ifPresent(part -> {
                throw part.fault(
                        keyword, "cannot be enforced in this model's syntax for calls. Move it into a property");
            });
        }
        // The whole is compiled for its checks; the members are then looked up.
        var _ = schema.compile(schema.rootAsObject(), NO_OBJECT);
        return schema.containers.members(object);
    }

    private List<SchemaNode> rootAsObject() {
        return List.of(root, SchemaNode.of(root.document(), "", Map.of("type", "object")));
    }

    private Term compile(List<SchemaNode> nodes, String ifEmpty) {
        Term term = value(Conjunction.of(nodes));
        Recursion.check(grammar, recursive, root.document());
        if (term.isNothing()) {
            throw root.fault(ifEmpty);
        }
        return term;
    }

    private Term value(Conjunction schema) {
        grammar.spend(LOOKUP_WORK * (1L + schema.parts().size()));
        Set<String> key = schema.key();
        Term term = compiled.get(key);
        Shape.Reference reference = open.get(key);
        if (term != null) {
            return term;
        } else if (reference != null) {
            recursive.add(reference);
            return grammar.reference(reference);
        }
        SchemaNode first = schema.parts().isEmpty() ? root : schema.parts().getFirst();
        if (open.size() > MAX_DEPTH) {
            throw first.fault("lies more than " + MAX_DEPTH + " schemas deep");
        }
        reference = new Shape.Reference(first.path());
        open.put(key, reference);
        reference.target = build(schema);
        open.remove(key);
        compiled.put(key, reference.target);
        return reference.target;
    }

    private Term build(Conjunction schema) {
        for (String keyword : List.of("anyOf", "oneOf")) {
            SchemaNode part = schema.having(keyword).findFirst().orElse(null);
            if (part != null) {

                List<Conjunction> branches = schema.branches(part, keyword);
                if (keyword.equals("oneOf")) {
                    requireExclusive(part, branches);
                }
                return grammar.either(branches.stream().map(this::value).toList());
            }
        }
        List<Term> options = new ArrayList<>();
        Optional<List<@Nullable Object>> listed = schema.listedValues();
        if (listed.isPresent()) {
            Set<String> types = schema.allowedTypes();
            listed.get().forEach(value -> options.add(constant(schema, types, value)));
        } else {
            Set<String> types = schema.intendedTypes();
            Conjunction.TYPES.stream()
                    .filter(type -> types.contains(type) && !(type.equals("integer") && types.contains("number")))
                    .forEach(type -> options.add(ofType(schema, type)));
        }
        return grammar.either(options);
    }

    private Term ofType(Conjunction schema, String type) {
        return switch (type) {
            case "object" -> containers.object(schema);
            case "array" -> containers.array(schema);
            case "string" -> scalars.string(schema);
            case "boolean" -> grammar.either(grammar.literal("true"), grammar.literal("false"));
            case "null" -> grammar.literal("null");
            default -> scalars.number(schema, type.equals("integer"));
        };
    }

    /** A listed value counts only if the other keywords allow it too. */
    private Term constant(Conjunction schema, Set<String> types, @Nullable Object value) {
        String text = Json.write(value);
        boolean allowed = switch (value) {
            case null -> types.contains("null");
            case Boolean _ -> types.contains("boolean");
            case String _ ->
                types.contains("string")
                        && (!(schema.hasAny(SchemaNode.OF_STRINGS) || schema.hasAny(Set.of("format")))
                                || grammar.after(scalars.string(schema), text).mayEnd);
            case Number number -> Double.isFinite(number.doubleValue()) && allows(schema, types, new BigDecimal(text));
            default -> {
                boolean isObject = value instanceof Map;
                if (schema.hasAny(isObject ? SchemaNode.OF_OBJECTS : SchemaNode.OF_ARRAYS)) {
                    throw schema.parts()
                            .getFirst()
                            .fault("lists an object or array and also describes it, which is not supported");
                }
                yield types.contains(isObject ? "object" : "array");
            }
        };
        return allowed ? grammar.literal(text) : Term.NOTHING;
    }

    private boolean allows(Conjunction schema, Set<String> types, BigDecimal number) {
        BigDecimal plain = number.stripTrailingZeros();
        return types.contains(plain.scale() <= 0 ? "integer" : "number")
                && (!Scalars.isBounded(schema)
                        || grammar.after(scalars.number(schema, plain.scale() <= 0), plain.toPlainString()).mayEnd);
    }

    private void requireExclusive(SchemaNode part, List<Conjunction> branches) {
        for (int i = 0; i < branches.size(); i++) {
            for (int j = 0; j < i; j++) {
                grammar.spend(LOOKUP_WORK);
                if (!branches.get(i).excludes(branches.get(j))) {
                    throw part.fault(
                            "oneOf",
                            "is supported only if its branches differ in type, in value, or in a required property's const, but %d and %d do not. Use anyOf"
                                    .formatted(j, i));
                }
            }
        }
    }
}
