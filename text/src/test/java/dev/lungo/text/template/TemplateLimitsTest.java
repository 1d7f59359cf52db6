package dev.lungo.text.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.text.Json;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateLimitsTest {
    private static final String REPEAT =
            "{% set ns = namespace(v=START) %}{% for n in range(100000) %}{% set ns.v = STEP %}{% endfor %}";

    /** Parses and renders from a thread with a 256 KB stack. */
    private static String render(String source, Map<String, Object> variables) throws Exception {
        FutureTask<String> task = new FutureTask<>(() ->
                Template.parse(source).render(variables, Clock.systemUTC()).text());
        new Thread(null, task, "small-stack", 256 << 10).start();
        return task.get();
    }

    private static void assertRefused(String source, String cause) {
        assertThatThrownBy(() -> render(source, Map.of()))
                .cause()
                .isInstanceOf(TemplateException.class)
                .hasMessageContaining(cause);
    }

    private static String repeat(String start, String step) {
        return REPEAT.replace("START", start).replace("STEP", step);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            'a' * 10 ** 9 => a text is longer
            'a' * 10 ** 30 => a text is longer
            'a'.center(10 ** 9) => a text is longer
            '1'.zfill(10 ** 9) => a text is longer
            '%999999999999d' % 1 => a text is longer
            '{:999999999}'.format('a') => a text is longer
            'a' | indent(10 ** 9) => a text is longer
            [1] | tojson(indent=10 ** 9) => a text is longer
            ('a' * 9999).replace('a', 'b' * 9999) => a text is longer
            ([['a' * 999] * 999] * 999) | string => a text is longer
            '%.999999999f' % 1 => precision
            [1] * 10 ** 9 => its values take more
            [1] | batch(10 ** 9, 0) | list => its values take more
            ('a' * 10 ** 7) | list => its values take more
            range(10 ** 9) => a range is longer
            9 ** (9 ** 9) => an integer is larger
            ('9' * 4000) | int => an integer is larger
            ('a' * 500000 + 'b') in 'a' * 1000000 => steps
            ('a' * 1000000).strip('b' * 1000000 + 'a') => steps
            """)
    void hugeValuesAreRefused(String expression, String cause) {
        assertRefused("{{ " + expression + " }}", cause);
    }

    @Test
    void valuesThatGrowInALoopAreRefused() {
        assertRefused(repeat("'a'", "ns.v + ns.v"), "a text is longer");
        assertRefused(repeat("[1]", "ns.v + ns.v"), "its values take more");
        assertRefused(repeat("[]", "[ns.v, 'a' * 5000 ~ n]"), "its values take more");
        assertRefused(repeat("3", "ns.v * ns.v"), "an integer is larger");
        assertRefused("{% for n in range(100000) %}" + "a".repeat(200) + "{% endfor %}", "a text is longer");
    }

    @Test
    void endlessWorkIsRefused() {
        assertRefused("{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}", "steps");
        assertRefused("{{ [[[1] * 999] * 999] * 999 == [[[1] * 999] * 999] * 999 }}", "steps");
    }

    @Test
    void endlessRecursionIsRefusedOnASmallStack() {
        assertRefused("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "deeper");
        assertRefused("{% macro m(a=m()) %}{% endmacro %}{{ m() }}", "deeper");
        assertRefused("{% for n in [1] recursive %}{{ loop([1]) }}{% endfor %}", "deeper");
        assertRefused("{% set ns = namespace() %}{% set ns.self = ns %}{{ ns }}", "deeper");
        assertRefused("{{ ('{0:' * 3000 + '}' * 3000).format(1) }}", "deeper");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ns.v", "ns.v | tojson", "ns.v == ns.v[0]", "ns.v < ns.v[0]", "{ns.v: 1}"})
    void deeplyNestedValuesAreRefusedOnASmallStack(String use) {
        assertRefused(repeat("()", "(ns.v,)") + "{{ " + use + " }}", "deeper");
    }

    @Test
    void aLongChainOfGeneratorsIsRefusedOnASmallStack() {
        assertRefused(repeat("[1]", "ns.v | select") + "{{ ns.v | list }}", "deeper");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"(", "[", "{1:", "-", "not ", "f(", "x[", "1 if 1 else ", "1+", "1 and ", "x|d(", "x is eq("})
    void deeplyNestedExpressionsAreRefusedOnASmallStack(String opening) {
        assertRefused(
                "{{ " + opening.repeat(50_000) + "1" + (opening.matches(".*[(\\[:]") ? ")".repeat(50_000) : "") + " }}",
                "deeper");
    }

    @Test
    void deeplyNestedOrHugeSourceIsRefusedOnASmallStack() {
        assertRefused("{% if 1 %}".repeat(50_000), "deeper");
        assertRefused("{% set " + "(".repeat(50_000) + ")".repeat(50_000) + " %}", "deeper");
        assertRefused("{{ 1" + "|abs".repeat(50_000) + " }}", "deeper");
        assertRefused("{{ " + "9".repeat(50_000) + " }}", "longer than the limit");
        assertRefused("a".repeat(1_000_001), "its source is longer");
    }

    @Test
    void theDeepestJsonRendersThroughARecursiveMacroOnASmallStack() throws Exception {
        Object nested = Json.parse(
                ("[".repeat(Json.MAX_DEPTH) + "]".repeat(Json.MAX_DEPTH)).getBytes(StandardCharsets.UTF_8), "x");
        String source =
                "{% macro m(l) %}{% for v in l %}{% if v is iterable %}{{ '(' + m(v) + ')' }}{% endif %}{% endfor %}{% endmacro %}{{ m(x) }}";

        assertThat(render(source, Map.of("x", nested)))
                .isEqualTo("(".repeat(Json.MAX_DEPTH - 1) + ")".repeat(Json.MAX_DEPTH - 1));
    }

    @Test
    void cyclicInputAndHostObjectsAreRefused() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);

        assertThatThrownBy(() -> render("", Map.of("x", cycle))).cause().hasMessageContaining("nested deeper");
        assertThatThrownBy(() -> render("", Map.of("x", Duration.ZERO)))
                .cause()
                .hasMessageContaining("java.time.Duration");
    }

    /** Copying the growing prompt or the remaining messages in each pass would exceed the memory limit many times. */
    @Test
    void aVeryLongChatRendersWithinTheLimitsEvenWhenThePromptGrowsInAVariable() throws Exception {
        List<Object> messages = new ArrayList<>();
        StringBuilder expected = new StringBuilder();
        for (int i = 0; i < 20_000; i++) {
            String content = "word 🦉 ".repeat(25) + i;
            messages.add(Map.of("content", " " + content, "call", Map.of("id", i)));
            expected.append("<m>")
                    .append(content)
                    .append("{\"id\": ")
                    .append(i)
                    .append("}")
                    .append(19_999 - i);
        }
        String source = """
                {% set ns = namespace(out='') %}
                {% for m in messages %}
                  {% set rest = messages[loop.index:] %}
                  {% set ns.out = ns.out + '<m>' + m.content.split('</think>')[-1] | trim + m.call | tojson ~ rest | length %}
                {% endfor %}
                {{ ns.out }}""";

        assertThat(render(source, Map.of("messages", messages)).contentEquals(expected))
                .isTrue();
    }
}
