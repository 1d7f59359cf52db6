package dev.lungo.text.reply;

import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Members;
import dev.lungo.text.constraint.OptionalMembers;
import dev.lungo.text.constraint.Regex;
import dev.lungo.text.constraint.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Qwen3.5 and Qwen3-Coder: a tag around each argument, in which a string stands bare and any other value as JSON. */
record XmlCalls() implements ToolSyntax {
    static final String OPENER = "<tool_call>";
    static final String FUNCTION = "<function=";
    static final String FUNCTION_END = "</function>";
    static final String PARAMETER = "<parameter=";
    private static final String PARAMETER_END = "</parameter>";
    /** One line break on either side of a value belongs to the tags. */
    static final List<String> VALUE_ENDS = List.of("\n" + PARAMETER_END, PARAMETER_END);
    /** The templates write earlier calls with Python's words, and the models follow them. */
    static final Map<String, String> PYTHON_WORDS = Map.of("True", "true", "False", "false", "None", "null");

    private static final String CLOSER = "</tool_call>";

    /**
     * The two ways to read a value.
     *
     * @param string what may follow the opening quote of a JSON string
     * @param other the values that are not strings, which win where a text could be either
     */
    record Readings(Term string, Term other) {}

    @Override
    public boolean isIn(String dense, String name) {
        return dense.contains(OPENER + FUNCTION + name + ">" + PARAMETER + "probe>");
    }

    @Override
    public String opener() {
        return OPENER;
    }

    @Override
    public List<String> markers() {
        return List.of(OPENER, CLOSER);
    }

    @Override
    public Compiled compile(Grammar g, Map<String, Object> schemas, boolean several) {
        Term gap = Regex.whole(g, "\\n?");
        Map<String, Members> tools = new HashMap<>();
        List<Term> functions = new ArrayList<>();
        schemas.forEach((name, schema) -> {
            Members members = JsonSchema.compileMembers(g, schema, Wishes.parametersOf(name));
            new Unescapable(name, PARAMETER_END).refuseIn("#", schema);
            members.declared().keySet().forEach(key -> new Unescapable(name, ">").refuseIn("#/properties/" + key, key));
            tools.put(name, members);
            functions.add(g.sequence(g.literal(name + ">"), gap, parameters(g, members, gap)));
        });
        Term call = g.sequence(
                g.literal(OPENER),
                gap,
                g.literal(FUNCTION),
                g.either(functions),
                g.literal(FUNCTION_END),
                gap,
                g.literal(CLOSER));
        return new Compiled(
                g.sequence(call, g.repeat(g.sequence(gap, call), 0, several ? Term.MANY : 0)),
                sink -> new XmlCallParser(g, tools, sink));
    }

    static Readings readings(Grammar g, Term json) {
        List<Term> others = new ArrayList<>();
        if ("{[tfn-0123456789"
                .chars()
                .anyMatch(c -> !g.after(json, Character.toString(c)).isNothing())) {
            others.add(g.fork("\"", Term.NOTHING, json));
        }
        PYTHON_WORDS.forEach((word, meaning) -> {
            if (g.after(json, meaning).mayEnd()) {
                others.add(g.literal(word));
            }
        });
        return new Readings(g.after(json, "\""), g.either(others));
    }

    private static Term parameters(Grammar g, Members members, Term gap) {
        List<Term> parameters = new ArrayList<>();
        List<String> names = new ArrayList<>();
        List<Term> values = new ArrayList<>();
        Runnable endOptionalRun = () -> {
            parameters.add(g.optional(OptionalMembers.some(g, names, values, Term.DONE)));
            names.clear();
            values.clear();
        };
        members.declared().forEach((key, json) -> {
            String name = PARAMETER + key + ">";
            Term value = g.sequence(value(g, json), gap);
            if (members.required().contains(key)) {
                endOptionalRun.run();
                parameters.add(g.sequence(g.literal(name), value));
            } else {
                names.add(name);
                values.add(value);
            }
        });
        endOptionalRun.run();
        Term otherKey = RawText.string(List.of(">")).of(g, g.after(members.otherName(), "\""));
        Term other = g.sequence(g.literal(PARAMETER), otherKey, value(g, members.otherValue()), gap);
        parameters.add(g.repeat(other, 0, Term.MANY));
        return g.sequence(parameters.toArray(Term[]::new));
    }

    private static Term value(Grammar g, Term json) {
        Readings readings = readings(g, json);
        Term value = g.either(
                RawText.string(VALUE_ENDS).of(g, readings.string()),
                RawText.verbatim(VALUE_ENDS).of(g, readings.other()));
        return value.isNothing() ? value : g.fork("\n", value, value);
    }
}
