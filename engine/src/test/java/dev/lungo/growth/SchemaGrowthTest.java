package dev.lungo.growth;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.Constraint;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Tool;
import dev.lungo.ToolChoice;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Growth;
import dev.lungo.text.constraint.TokenMasks;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each job compiles its constraint, and finds the whole mask before every token of a valid reply. */
@Tag("long")
class SchemaGrowthTest {
    private static final String STRING_PROPERTY = "\"%s\": {\"type\": \"string\"}";

    private final LoadedModel model = load(LoadOptions.builder());

    @AfterEach
    void closeModel() {
        model.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"required", "optional"})
    void writingEveryPropertyIsLinear(String kind) {
        Growth.assertLinear(kind + " properties", 50, count -> {
            String schema = "{\"type\": \"object\", \"properties\": {%s}, \"required\": [%s]}"
                    .formatted(each(count, STRING_PROPERTY), each(kind.equals("required") ? count : 0, "\"%s\""));
            String reply = "{" + each(count, "\"%s\": \"sky\"") + "}";
            return () -> follow(reply, GenerationOptions.builder().constraint(Constraint.jsonSchema(schema)));
        });
    }

    @Test
    void choosingFromAnEnumIsLinear() {
        Growth.assertLinear("enum values", 500, count -> {
            String schema = "{\"enum\": [%s]}".formatted(each(count, "\"%s\""));
            return () -> follow(
                    '"' + name(count - 1) + '"', GenerationOptions.builder().constraint(Constraint.jsonSchema(schema)));
        });
    }

    @Test
    void callingOneOfManyToolsIsLinear() {
        Growth.assertLinear("tools", 50, count -> () -> {
            GenerationOptions.Builder options = GenerationOptions.builder().toolChoice(ToolChoice.REQUIRED);
            for (int i = 0; i < count; i++) {
                options.tool(Tool.of(
                        name(i),
                        "Looks something up.",
                        "{\"type\": \"object\", \"properties\": {\"%s\": {\"type\": \"string\"}}}".formatted(name(i))));
            }
            follow(
                    "<tool_call>{\"name\": \"%1$s\", \"arguments\": {\"%1$s\": \"sky\"}}</tool_call>"
                            .formatted(name(count - 1)),
                    options);
        });
    }

    @Test
    void writingEveryOptionalParameterBetweenTagsIsLinear() {
        String template = """
                {{ tools | tojson }}{% for m in messages %}{{ m.content }}{% for c in m.tool_calls -%}
                <tool_call><function={{ c.function.name }}>{% for k, v in c.function.arguments | items -%}
                <parameter={{ k }}>{{ v }}</parameter>{% endfor %}</function></tool_call>{% endfor %}{% endfor %}""";
        try (LoadedModel tagged = load(LoadOptions.builder().chatTemplate(template))) {
            Growth.assertLinear("parameters between tags", 50, count -> {
                Tool tool = Tool.of("find", "", "{\"properties\": {%s}}".formatted(each(count, STRING_PROPERTY)));
                String call = "<tool_call><function=find>%s</function></tool_call>"
                        .formatted(each(count, "<parameter=%s>sky</parameter>").replace(", ", ""));
                return () -> follow(
                        tagged, call, GenerationOptions.builder().tool(tool).toolChoice(ToolChoice.REQUIRED));
            });
        }
    }

    private static LoadedModel load(LoadOptions.Builder options) {
        return Fixtures.load("models/llama", options.threads(1), Diagnostics.NONE);
    }

    private void follow(String reply, GenerationOptions.Builder options) {
        follow(model, reply, options);
    }

    private static void follow(LoadedModel model, String reply, GenerationOptions.Builder options) {
        TokenMasks.Cursor cursor = model.text()
                .chat(List.of(Map.of("role", "user", "content", "Go.")), Map.of(), options.build())
                .masks()
                .start();
        for (int token : model.text().encode(reply, false)) {
            assertThat(cursor.allowed().get(token)).isTrue();
            cursor.accept(token);
        }
    }

    private static String each(int count, String format) {
        return IntStream.range(0, count)
                .mapToObj(i -> format.formatted(name(i)))
                .collect(joining(", "));
    }

    /** All of one length, and with a beginning in common, as real names often have. */
    private static String name(int index) {
        return "field_" + (10_000 + index);
    }
}
