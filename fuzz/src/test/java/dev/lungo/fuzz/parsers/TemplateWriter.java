package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Extremes;
import dev.lungo.text.Json;
import dev.lungo.text.template.Template;
import dev.lungo.text.template.TemplateException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes templates that parse, so that every filter, method and operator meets every kind of value. */
final class TemplateWriter {
    private static final int MAX_DEPTH = 4;

    private static final List<String> NAMES = Dictionary.ofPackages(Template.class).stream()
            .filter(word -> word.matches("[a-z_0-9]+"))
            .toList();
    private static final List<String> FILTERS = known("{{ 1 | %s }}");
    private static final List<String> TESTS = known("{{ 1 is %s }}");
    private static final List<String> METHODS = known(
            "{%% for i in [1] %%}{%% if ['', [], {}, loop, cycler(1)] | selectattr('%s', 'defined') | list == [] %%}"
                    + "{{ 1 | unknown }}{%% endif %%}{%% endfor %%}");
    private static final List<String> KEYWORDS =
            Dictionary.ofClasses(Template.class, "{*Filters,JsonWriter,StringMethods}").stream()
                    .filter(word -> NAMES.contains(word) && !FILTERS.contains(word) && !METHODS.contains(word))
                    .toList();
    private static final List<String> GLOBALS =
            List.of("range", "dict", "namespace", "joiner", "cycler", "strftime_now", "raise_exception");
    private static final List<String> OPERATORS =
            List.of("+", "-", "*", "/", "//", "%", "**", "~", "==", "<", ">=", "in", "not in", "and", "or");
    private static final List<String> VALUES = List.of(
            "x",
            "x",
            "ns",
            "ns.a",
            "loop",
            "loop",
            "m",
            "cycler(1, 2)",
            "joiner()",
            "messages",
            "messages[1]",
            "messages[1].content",
            "tools",
            "big",
            "missing",
            "none",
            "true",
            "false",
            "[]",
            "{}",
            "()",
            "[3, 1, 2]",
            "['b', 'A']",
            "{'a': 1, 'B': [2]}",
            "range(5)",
            "[[1, 2], [3, 4]]",
            "(1e999 - 1e999)",
            "'role'",
            "'a.0'",
            "'12'",
            "'-0x1f'",
            "'1e5'",
            "'a,b c'");

    /** What the formats of %, format() and strftime_now() are made of. */
    private static final List<String> FORMAT_PIECES = List.of(
            "%",
            "%",
            "{",
            "}",
            "{:",
            "{}",
            "{0",
            ".",
            "*",
            "(a)",
            "[0]",
            "!r",
            "-",
            "+",
            "#",
            "0",
            " ",
            ",",
            "_",
            "<",
            "^",
            "=",
            "3",
            "2147483647",
            "99999999999",
            "s",
            "d",
            "f",
            "e",
            "g",
            "x",
            "c",
            "r",
            "b",
            "o",
            "n",
            "Y",
            "j",
            "%s",
            "%.",
            "d}",
            "f}",
            "e}",
            "g}",
            "c}",
            "%}");

    private final Choices choices;

    private TemplateWriter(Choices choices) {
        this.choices = choices;
    }

    static String write(Choices choices) {
        TemplateWriter writer = new TemplateWriter(choices);
        StringBuilder source = new StringBuilder("{% set ns = namespace(a=[]) %}{% for x in ['Hi'] %}");
        // The first error ends a rendering, so a long template would mostly go unread.
        do {
            source.append(writer.statement(0));
        } while (choices.remain() && choices.oneIn(2));
        return source.append("{% endfor %}").toString();
    }

    /** The names that the interpreter supports in a place. */
    private static List<String> known(String place) {
        return NAMES.stream()
                .filter(name -> {
                    try {
                        var _ = Template.parse(place.formatted(name)).render(Map.of(), Clock.systemUTC());
                        return true;
                    } catch (TemplateException e) {
                        return !e.getMessage().contains("not supported")
                                && !e.getMessage().contains("syntax error");
                    }
                })
                .toList();
    }

    private String statement(int depth) {
        return switch (depth == MAX_DEPTH ? 0 : choices.below(20)) {
            case 10 -> "{%% set x = %s %%}".formatted(expression(1));
            case 11 -> "{%% set ns.a = %s %%}".formatted(expression(1));
            case 12 -> "{%% set x, y = %s %%}".formatted(expression(1));
            case 13, 14 ->
                "{%% for %s in %s%s %%}%s%s{%% endfor %%}"
                        .formatted(
                                choices.among(List.of("x", "x, y")),
                                expression(2),
                                choices.among(List.of("", " if x", " recursive")),
                                statement(depth + 1),
                                choices.among(List.of(
                                        "",
                                        "{% break %}",
                                        "{% continue %}",
                                        "{% else %}b",
                                        "{{ loop(x) }}",
                                        "{% set ns.a = loop %}")));
            case 15 -> "{%% if %s %%}%s{%% else %%}b{%% endif %%}".formatted(expression(1), statement(depth + 1));
            case 16 ->
                "{%% macro m(x, y=%s) %%}%s{%% endmacro %%}{{ m%s }}"
                        .formatted(expression(2), statement(depth + 1), arguments(2));
            case 17 ->
                "{%% filter %s%s %%}%s{%% endfilter %%}"
                        .formatted(choices.among(FILTERS), arguments(2), statement(depth + 1));
            case 18 -> "{%% set x %%}%s{%% endset %%}".formatted(statement(depth + 1));
            case 19 ->
                "{%% macro c() %%}{{ caller%s }}{%% endmacro %%}{%% call(x) c() %%}%s{%% endcall %%}"
                        .formatted(arguments(2), statement(depth + 1));
            default -> "{{ %s }}".formatted(operation(0));
        };
    }

    private String expression(int depth) {
        return depth < MAX_DEPTH && choices.oneIn(2 + depth) ? "(" + operation(depth) + ")" : atom();
    }

    private String operation(int depth) {
        int below = depth + 1;
        return switch (choices.below(16)) {
            case 0, 1, 2, 3 -> "%s | %s%s".formatted(expression(below), choices.among(FILTERS), arguments(below));
            case 4 -> "%s | %s%s | list".formatted(expression(below), choices.among(FILTERS), arguments(below));
            case 5, 6 ->
                "%s.%s%s"
                        .formatted(
                                choices.oneIn(2) ? text() : expression(below),
                                choices.among(METHODS),
                                choices.oneIn(5) ? "" : arguments(below));
            case 7, 8 -> "%s %s %s".formatted(expression(below), choices.among(OPERATORS), expression(below));
            case 9 -> "%s is %s%s".formatted(expression(below), choices.among(TESTS), arguments(below));
            case 10 -> choices.among(GLOBALS) + arguments(below);
            case 11 -> "%s[%s]".formatted(expression(below), expression(below));
            case 12 -> "%s[%s:%s:%s]".formatted(expression(below), bound(), bound(), bound());
            case 13 ->
                choices.oneIn(2)
                        ? "%s %% %s".formatted(format(), expression(below))
                        : "%s.format%s".formatted(format(), arguments(below));
            case 14 -> choices.among(List.of("-", "+", "not ")) + expression(below);
            default ->
                choices.oneIn(2)
                        ? "{%s: %s}".formatted(expression(below), expression(below))
                        : "[%s, %s]".formatted(expression(below), expression(below));
        };
    }

    private String arguments(int depth) {
        StringJoiner arguments = new StringJoiner(", ", "(", ")");
        for (int left = choices.among(List.of(0, 0, 1, 1, 1, 2, 2, 3)); left > 0; left--) {
            String name = left == 1 && choices.oneIn(4) ? choices.among(KEYWORDS) + "=" : "";
            arguments.add(name + expression(depth));
        }
        return arguments.toString();
    }

    private String atom() {
        return switch (choices.below(8)) {
            case 0, 1, 2 -> choices.among(VALUES);
            case 3, 4, 5 -> number();
            case 6 -> text();
            default -> choices.oneIn(2) ? format() : Json.write(choices.among(choices.oneIn(2) ? FILTERS : TESTS));
        };
    }

    private String bound() {
        return choices.oneIn(2) ? number() : "";
    }

    private String number() {
        return "(" + choices.among(Extremes.NUMBERS) + ")";
    }

    private String text() {
        return Json.write(choices.among(Extremes.TEXTS));
    }

    private String format() {
        StringBuilder format = new StringBuilder(choices.among(List.of("%", "{:", "{")));
        for (int left = 1 + choices.below(4); left > 0; left--) {
            format.append(choices.among(FORMAT_PIECES));
        }
        return Json.write(format.toString());
    }
}
