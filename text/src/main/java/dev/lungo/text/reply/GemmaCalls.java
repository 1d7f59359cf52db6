package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Term;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gemma 4: {@code call:name} and a {@link GemmaObject} between markers. The model then writes the marker of a result,
 * which ends the reply like anything else that is not another call.
 */
record GemmaCalls() implements ToolSyntax {
    static final String OPENER = "<|tool_call>";
    static final String NAME_LEAD = OPENER + "call:";
    private static final String CLOSER = "<tool_call|>";

    /** Those of its calls, results and thoughts. */
    static final List<String> ALL_MARKERS = List.of(
            OPENER, CLOSER, GemmaObject.QUOTE, "<|tool_response>", "<tool_response|>", "<|channel>", "<channel|>");

    @Override
    public boolean isIn(String dense, String name) {
        return dense.contains(NAME_LEAD + name + "{");
    }

    @Override
    public String opener() {
        return OPENER;
    }

    @Override
    public List<String> markers() {
        return List.of(OPENER, CLOSER, GemmaObject.QUOTE);
    }

    @Override
    public Compiled compile(Grammar g, Map<String, Object> schemas, boolean several) {
        List<Term> tools = new ArrayList<>();
        schemas.forEach((name, schema) -> {
            Term json = JsonSchema.compileObject(g, sorted(schema), Wishes.parametersOf(name));
            new Unescapable(name, GemmaObject.QUOTE).refuseIn("#", schema);
            refuseColonsInKeys(new Unescapable(name, ":"), "#", schema);
            tools.add(g.sequence(g.literal(name), GemmaObject.START.of(g, json)));
        });
        Term call = g.sequence(g.literal(NAME_LEAD), g.either(tools), g.literal(CLOSER));
        return new Compiled(g.repeat(call, 1, several ? Term.MANY : 1), GemmaCallParser::new);
    }

    /** The template shows properties and earlier arguments in alphabetical order, so the model writes them so. */
    private static @Nullable Object sorted(@Nullable Object json) {
        if (json instanceof Map<?, ?> members) {
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
            members.keySet().stream()
                    .sorted(Comparator.comparing(String::valueOf, String.CASE_INSENSITIVE_ORDER))
                    .forEach(key -> copy.put(key, sorted(members.get(key))));
            return copy;
        }
        return json instanceof List<?> items
                ? items.stream().map(GemmaCalls::sorted).toList()
                : json;
    }

    private static void refuseColonsInKeys(Unescapable colon, String path, @Nullable Object json) {
        if (json instanceof List<?> items) {
            for (int i = 0; i < items.size(); i++) {
                refuseColonsInKeys(colon, path + "/" + i, items.get(i));
            }
        } else if (json instanceof Map<?, ?> members) {
            members.forEach((key, value) -> {
                String inner = path + "/" + key;
                colon.refuseIn(inner, key);
                if (key.equals("propertyNames") || (key.equals("required") && value instanceof List)) {
                    colon.refuseIn(inner, value);
                }
                refuseColonsInKeys(colon, inner, value);
            });
        }
    }
}
