package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Regex;
import dev.lungo.text.constraint.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How a family writes tool calls. In each, a call's name follows a fixed lead, and its arguments are a JSON object. */
enum ToolSyntax {
    /** Qwen and Hermes; also taught to models whose template has no place for tools. */
    TAGGED("<tool_call>", ToolSyntax.JSON_NAME, "</tool_call>"),
    /** Llama 3: one bare object, as the whole reply. */
    BARE("<|python_tag|>", ToolSyntax.JSON_NAME),
    /** Mistral up to Nemo: a list of objects. */
    LISTED("[TOOL_CALLS]", ToolSyntax.JSON_NAME),
    /** Later Mistral models: a marker before each name and before its arguments. */
    MARKED("[TOOL_CALLS]", "[TOOL_CALLS]", "[ARGS]", "[CALL_ID]");

    private static final String JSON_NAME = "\"name\": \"";
    private static final String TYPED = "{\"type\": \"function\", ";

    final String opener;
    final String nameLead;
    private final String otherMarkers;

    ToolSyntax(String opener, String nameLead, String... otherMarkers) {
        this.opener = opener;
        this.nameLead = nameLead;
        this.otherMarkers = String.join(" ", otherMarkers);
    }

    /** The syntax in which a template wrote a call to this tool, if it is one of these. */
    static Optional<ToolSyntax> seenIn(String prompt, String name) {
        String dense = prompt.replaceAll("\\s", "");
        String named = "{\"name\":\"" + name + "\",";
        if (dense.contains("<tool_call>" + named + "\"arguments\":{")) {
            return Optional.of(TAGGED);
        } else if (dense.contains("[TOOL_CALLS][" + named)) {
            return Optional.of(LISTED);
        } else if (dense.contains("[TOOL_CALLS]" + name + "[")) {
            return Optional.of(MARKED);
        }
        return dense.contains(named + "\"parameters\":{\"probe\":1}}") ? Optional.of(BARE) : Optional.empty();
    }

    /** The texts that a vocabulary may hold as special tokens. */
    List<String> markers() {
        return List.of((opener + " " + otherMarkers).strip().split(" "));
    }

    /**
     * The beginnings that commit a reply to calls.
     *
     * @param besideJson whether other JSON is expected, so that a tool's name alone does not tell
     */
    List<String> openers(Collection<String> names, boolean besideJson) {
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

    /** From the first opener to the end of the reply. */
    Term calls(Grammar g, Map<String, Term> arguments, boolean several) {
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
