package dev.lungo.text.constraint;

import static java.util.Objects.requireNonNull;

import dev.lungo.text.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The terms of a schema's objects and arrays. Properties come in the order in which the schema lists them. */
final class Containers {
    private static final int MAX_INDENT = 32;

    private final Grammar grammar;
    private final Scalars scalars;
    private final Function<Conjunction, Term> values;
    /** Bounded, since a model that is kept from what it wants would otherwise write white space for ever. */
    private final Term space;

    private final Term comma;
    private final Term colon;

    Containers(Grammar grammar, Scalars scalars, Function<Conjunction, Term> values) {
        this.grammar = grammar;
        this.scalars = scalars;
        this.values = values;
        space = Regex.whole(grammar, "( |\\n[ \\t]{0," + MAX_INDENT + "})?");
        comma = grammar.sequence(grammar.literal(","), space);
        colon = Regex.whole(grammar, ": ?");
    }

    Members members(Conjunction schema) {
        Set<String> required = schema.required();
        Set<String> names = new LinkedHashSet<>();
        for (SchemaNode part : schema.parts()) {
            part.spend(4L * part.properties().size());
            part.properties().keySet().forEach(name -> names.add(String.valueOf(name)));
        }
        names.addAll(required);
        Map<String, Term> declared = new LinkedHashMap<>();
        names.forEach(name -> declared.put(name, values.apply(schema.property(name))));
        return withOthers(schema, declared, required);
    }

    Term object(Conjunction schema) {
        Members all = members(schema);
        Set<String> required = all.required();
        List<String> names = List.copyOf(all.declared().keySet());
        List<String> quoted = names.stream().map(Json::write).toList();
        List<Term> members = all.declared().values().stream()
                .map(value -> grammar.sequence(colon, value))
                .toList();

        // From the back, a required member or a run of optional ones at a time: what may follow a member, and the ways
        // to begin up to the first required one.
        Term extra = grammar.sequence(all.otherName(), colon, all.otherValue());
        Term rest = grammar.repeat(grammar.sequence(comma, extra), 0, Term.MANY);
        List<Term> beginnings = new ArrayList<>(List.of(grammar.sequence(extra, rest)));
        for (int end = names.size(), start = end - 1; end > 0; end = start--) {
            boolean needed = required.contains(names.get(start));
            while (!needed && start > 0 && !required.contains(names.get(start - 1))) {
                start--;
            }
            Term part = needed
                    ? grammar.sequence(grammar.literal(quoted.get(start)), members.get(start))
                    : OptionalMembers.some(grammar, quoted.subList(start, end), members.subList(start, end), comma);
            if (needed) {
                beginnings.clear();
            }
            beginnings.add(grammar.sequence(part, rest));
            Term following = grammar.sequence(comma, part);
            rest = grammar.sequence(needed ? following : grammar.optional(following), rest);
        }
        return enclosed("{", grammar.either(beginnings), required.isEmpty(), "}");
    }

    Term array(Conjunction schema) {
        int least = schema.least("minItems");
        int most = schema.most("maxItems");
        int listed = schema.parts().stream()
                .mapToInt(part -> part.list(listKeyword(part)).size())
                .max()
                .orElse(0);
        if (listed > 0 && schema.parts().stream().noneMatch(part -> part.has(restKeyword(part)))) {
            most = Math.min(most, Math.max(listed, least));
        }
        if (least > most || most == 0) {
            return enclosed("[", Term.NOTHING, least == 0, "]");
        }
        int spelled = Math.clamp(listed, 1, most);
        Term rest = grammar.repeat(
                grammar.sequence(comma, item(schema, spelled)),
                Math.max(0, least - spelled),
                most == Term.MANY ? most : most - spelled);
        for (int i = spelled - 1; i > 0; i--) {
            Term more = grammar.sequence(comma, item(schema, i), rest);
            rest = i < least ? more : grammar.optional(more);
        }
        return enclosed("[", grammar.sequence(item(schema, 0), rest), least == 0, "]");
    }

    private Term enclosed(String open, Term content, boolean mayBeEmpty, String close) {
        Term filled = grammar.sequence(space, content, space, grammar.literal(close));
        return grammar.sequence(
                grammar.literal(open), mayBeEmpty ? grammar.either(filled, grammar.literal(close)) : filled);
    }

    private Term item(Conjunction schema, int index) {
        List<SchemaNode> nodes = new ArrayList<>();
        for (SchemaNode part : schema.parts()) {
            if (index < part.list(listKeyword(part)).size()) {
                nodes.add(part.child(listKeyword(part), index));
            } else if (part.has(restKeyword(part))) {
                nodes.add(part.child(restKeyword(part)));
            }
        }
        return values.apply(Conjunction.of(nodes));
    }

    /** Older drafts list a tuple under {@code items}. */
    private static String listKeyword(SchemaNode part) {
        return part.keywords().get("items") instanceof List ? "items" : "prefixItems";
    }

    private static String restKeyword(SchemaNode part) {
        return listKeyword(part).equals("items") ? "additionalItems" : "items";
    }

    /** A schema that lists its properties gets no others unless it asks for them, though they would be valid. */
    private Members withOthers(Conjunction schema, Map<String, Term> declared, Set<String> required) {
        Conjunction names = Conjunction.of(schema.having("propertyNames")
                .map(part -> part.child("propertyNames"))
                .toList());
        boolean namesAreFree =
                names.parts().stream().allMatch(part -> !part.without("type").constrains())
                        && names.allowedTypes().contains("string");
        if (!namesAreFree && !declared.isEmpty()) {
            throw names.parts().getFirst().fault("is supported only for an object without listed properties");
        }
        boolean closed = schema.hasAny(Set.of("properties")) && !schema.hasAny(Set.of("additionalProperties"));
        Term value = closed ? Term.NOTHING : values.apply(schema.property(null));
        if (value.isNothing()) {
            return new Members(declared, required, Term.NOTHING, Term.NOTHING);
        }
        Term name = namesAreFree
                ? scalars.quoted(otherThan(List.copyOf(declared.keySet())))
                : grammar.sequence(grammar.literal("\""), grammar.after(values.apply(names), "\""));
        return new Members(declared, required, name, value);
    }

    /** A second value under a declared name would take the place of the first. */
    private Term otherThan(List<String> names) {
        Map<String, Set<Integer>> following = new HashMap<>(Map.of("", new HashSet<>()));
        for (String name : names) {
            String prefix = "";
            for (int c : name.codePoints().toArray()) {
                grammar.spend(prefix.length());
                requireNonNull(following.get(prefix)).add(c);
                prefix += Character.toString(c);
                following.putIfAbsent(prefix, new HashSet<>());
            }
        }
        Set<String> taken = Set.copyOf(names);
        List<String> prefixes = new ArrayList<>(following.keySet());
        prefixes.sort(Comparator.comparingInt(String::length).reversed());
        Map<String, Term> rests = new HashMap<>();
        for (String prefix : prefixes) {
            List<Term> options = new ArrayList<>(List.of(taken.contains(prefix) ? Term.NOTHING : Term.DONE));
            List<CharSet> known = new ArrayList<>();
            for (int c : requireNonNull(following.get(prefix))) {
                known.add(CharSet.range(c, c));
                Term rest = requireNonNull(rests.get(prefix + Character.toString(c)));
                options.add(grammar.sequence(grammar.chars(known.getLast()), rest));
            }
            options.add(grammar.sequence(grammar.chars(CharSet.union(known).complement()), grammar.anyText()));
            rests.put(prefix, known.isEmpty() && !taken.contains(prefix) ? grammar.anyText() : grammar.either(options));
        }
        return requireNonNull(rests.get(""));
    }
}
