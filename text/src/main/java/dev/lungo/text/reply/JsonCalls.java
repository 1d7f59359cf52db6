package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Regex;
import dev.lungo.text.constraint.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The syntaxes in which a call's name follows a fixed lead, and its arguments are a JSON object. */
enum JsonCalls implements ToolSyntax {
    /** Qwen and Hermes; also taught to models whose template has no place for tools. */
    TAGGED("<tool_call>", JsonCalls.JSON_NAME, "</tool_call>"),
    /** Llama 3: one bare object, as the whole reply. */
    BARE("<|python_tag|>", JsonCalls.JSON_NAME),
    /** Mistral up to Nemo: a list of objects. */
    LISTED("[TOOL_CALLS]", JsonCalls.JSON_NAME),
    /** Later Mistral models: a marker before each name and before its arguments. */
    MARKED("[TOOL_CALLS]", "[TOOL_CALLS]", "[ARGS]", "[CALL_ID]");

    private static final String JSON_NAME = "\"name\": \"";
    private static final String TYPED = "{\"type\": \"function\", ";

    private final String opener;
    final String nameLead;
    private final String otherMarkers;

    JsonCalls(String opener, String nameLead, String... otherMarkers) {
        this.opener = opener;
        this.nameLead = nameLead;
        this.otherMarkers = String.join(" ", otherMarkers);
    }

    @Override
    public boolean isIn(String dense, String name) {
        String named = "{\"name\":\"" + name + "\",";
        return switch (this) {
            case TAGGED -> dense.contains(opener + named + "\"arguments\":{");
            case BARE -> dense.contains(named + "\"parameters\":{\"probe\":1}}");
            case LISTED -> dense.contains(opener + "[" + named);
            case MARKED -> dense.contains(opener + name + "[");
        };
    }

    @Override
    public String opener() {
        return opener;
    }

    @Override
    public List<String> markers() {
        return List.of((opener + " " + otherMarkers).strip().split(" "));
    }

    @Override
    public List<String> openers(Collection<String> names, boolean besideJson) {
        if (this != BARE) {
            return List.of(opener);
        }
        List<String> openers = new ArrayList<>(List.of(opener));
        if (besideJson) {
            names.forEach(name -> openers.add("{" + JSON_NAME + name + "\", \"parameters\":"));
        } else {
            openers.add(TYPED.strip());
            names.forEach(name -> openers.add("{" + JSON_NAME + name + "\""));
        }
        return openers;
    }

    @Override
    public Compiled compile(Grammar g, Map<String, Object> schemas, boolean several) {
        return new Compiled(calls(g, Wishes.arguments(g, schemas), several), sink -> new JsonCallParser(this, sink));
    }

    private Term calls(Grammar g, Map<String, Term> arguments, boolean several) {
        String between = switch (this) {
            case TAGGED, LISTED -> "\", \"arguments\": ";
            case BARE -> "\", \"parameters\": ";
            case MARKED -> "[ARGS]";
        };
        String id = "[a-zA-Z0-9]{9}";
        Term beforeArguments =
                g.sequence(this == MARKED ? Regex.whole(g, "(\\[CALL_ID]" + id + ")?") : Term.DONE, g.literal(between));
        List<Term> tools = new ArrayList<>();
        arguments.forEach((name, schema) -> tools.add(g.sequence(g.literal(name), beforeArguments, schema)));
        Term call = g.sequence(g.literal(nameLead), g.either(tools));
        int more = several ? Term.MANY : 0;
        Term gap = Regex.whole(g, "[ \\n]?");
        return switch (this) {
            case TAGGED -> {
                Term tagged = g.sequence(
                        g.literal(opener), gap, g.literal("{"), call, g.literal("}"), gap, g.literal("</tool_call>"));
                yield g.sequence(tagged, g.repeat(g.sequence(gap, tagged), 0, more));
            }
            case BARE ->
                g.sequence(
                        g.optional(g.literal(opener)),
                        g.either(g.literal("{"), g.literal(TYPED)),
                        call,
                        g.literal("}"));
            case LISTED -> {
                Term object = g.sequence(g.literal("{"), call, Regex.whole(g, "(, \"id\": \"" + id + "\")?}"));
                Term others = g.repeat(g.sequence(g.literal(","), gap, object), 0, more);
                yield g.sequence(g.literal(opener), gap, g.literal("["), object, others, g.literal("]"));
            }
            case MARKED -> g.sequence(call, g.repeat(call, 0, more));
        };
    }
}
