package dev.lungo.app.server;

import static dev.lungo.app.server.TestServer.HI;
import static dev.lungo.app.server.TestServer.json;
import static dev.lungo.app.server.TestServer.quoted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The calls and reasoning of Qwen 3.5, Gemma 4 and gpt-oss on the wire, from models that follow a script. */
class FamilySyntaxesTest {
    private static final String XML = """
            {{ tools | tojson }}{% for m in messages %}[{{ m.role }}]{{ m.content }}{% for c in m.tool_calls -%}
            <tool_call><function={{ c.function.name }}>{% for k, v in c.function.arguments | items -%}
            <parameter={{ k }}>{{ v }}</parameter>{% endfor %}</function></tool_call>{% endfor %}{% endfor -%}
            [assistant]{% if enable_thinking is not false %}<think>{% endif %}""";
    private static final String GEMMA = """
            {{ tools | tojson }}{% for m in messages %}[{{ m.role }}]{% if m.reasoning_content -%}
            <|channel>thought {{ m.reasoning_content }}<channel|>{% endif %}{% for c in m.tool_calls -%}
            <|tool_call>call:{{ c.function.name }}{{ '{' }}{{ c.function.arguments | join(',') }}}<tool_call|>
            {%- endfor %}{{ m.content }}{% endfor %}[model]""";
    private static final String HARMONY = """
            Effort {{ reasoning_effort }}.{% for m in messages %}{% if m.tool_calls -%}
            {% if m.content and m.thinking %}{{ raise_exception('Not both') }}{% endif -%}
            {% if m.thinking %}<|channel|>analysis<|message|>{{ m.thinking }}<|end|>{% endif -%}
            [to {{ m.tool_calls[0].function.name }}]{{ m.tool_calls[0].function.arguments | tojson -}}
            {% else %}[{{ m.role }}]{{ m.content }}{% endif %}{% endfor %}[assistant]""";

    private static final String TOOLS = """
            , 'max_tokens': 200, 'tools': [{'type': 'function', 'function': {'name': 'now'}},
              {'type': 'function', 'function': {'name': 'find', 'parameters': {'type': 'object', 'required': ['id'],
                'properties': {'id': {'type': 'string'}, 'n': {'type': 'integer'}, 'tag': {'type': 'string'}}}}}]""";
    private static final String NAMED = ", 'tool_choice': {'type': 'function', 'function': {'name': 'find'}}";
    private static final String JSON = ", 'response_format': {'type': 'json_object'}";
    private static final String OFF = ", 'reasoning_effort': 'none'";
    private static final String STREAM = ", 'stream': true";

    @TempDir
    Path folder;

    /** @param script its tokens, with semicolons between them */
    private TestServer saying(String template, String script) throws IOException {
        return new TestServer(
                ScriptedModel.write(folder, template, (Object[]) quoted(script).split(";")));
    }

    private static JsonNode message(TestServer server, String options) {
        return server.chat(HI + options).choice().get("message");
    }

    private static List<String> calls(TestServer server, String options) {
        JsonNode choice = server.chat(HI + TOOLS + options).choice();
        assertThat(choice.get("finish_reason").stringValue()).as("%s", choice).isEqualTo("tool_calls");
        return choice.at("/message/tool_calls")
                .valueStream()
                .map(call -> call.at("/function/name").stringValue()
                        + call.at("/function/arguments").stringValue().replace('"', '\''))
                .toList();
    }

    private static List<String> streamedArguments(TestServer server) {
        return server.chat(HI + TOOLS + STREAM).streamed("/delta/tool_calls/0/function/arguments").stream()
                .map(piece -> piece.stringValue().replace('"', '\''))
                .toList();
    }

    private static void assertSays(JsonNode message, String reasoning, String content) {
        assertThat(message.path("reasoning_content").asString("")).isEqualTo(reasoning);
        assertThat(message.path("content").asString("")).isEqualTo(quoted(content));
    }

    private static String prompt(TestServer server, String members) {
        JsonNode tokens = server.post("/tokenize", "{" + members + "}").json().get("tokens");
        return server.post("/detokenize", "{'tokens': " + tokens + "}")
                .json()
                .get("prompt")
                .stringValue();
    }

    /** The prompt once the server's own calls have come back, each with a result. */
    private static String promptAfterCalls(TestServer server) {
        JsonNode message = message(server, TOOLS);
        StringBuilder history = new StringBuilder("'Hi'}, " + message);
        message.get("tool_calls")
                .forEach(call -> history.append(
                        ", {'role': 'tool', 'content': 'Done.', 'tool_call_id': " + call.get("id") + "}"));
        return prompt(server, HI.replace("'Hi'}", history) + TOOLS.replace(", 'max_tokens': 200", ""));
    }

    @Test
    void xmlArgumentsAreTypedByTheSchema() throws IOException {
        try (TestServer server = saying(XML, """
                Hmm.;</think>\n\n;<tool_call>\n<function=find>\n;<parameter=id>\n00;7\n</param;eter>
                <parameter=n>\n3;\n</parameter>\n<parameter=tag>\ntrue\n</parameter>\n;</function>\n</tool_call>;
                <tool_call>\n<function=now>\n</function>\n</tool_call>""")) {
            String find = "find{'id': '007', 'n': 3, 'tag': 'true'}";
            assertThat(calls(server, "")).containsExactly(find, "now{}");
            assertThat(calls(server, ", 'tool_choice': 'required'")).containsExactly(find, "now{}");
            assertThat(calls(server, ", 'parallel_tool_calls': false")).containsExactly(find);
            assertThat(calls(server, NAMED)).containsExactly(find);
            assertThat(streamedArguments(server))
                    .containsExactly("{", "'id': '00", "7", "', 'n': ", "3, 'tag': 'true'", "}", "{}");
            assertSays(message(server, TOOLS), "Hmm.", "");
            assertThat(message(server, TOOLS + ", 'tool_choice': 'none'").has("tool_calls"))
                    .isFalse();
            assertThat(promptAfterCalls(server))
                    .contains("<function=find><parameter=id>007</parameter><parameter=n>3</parameter>", "[tool]Done.");
        }
    }

    @Test
    void aCallThatWasCutOffCanBeSentBack() throws IOException {
        try (TestServer server = saying(XML, "x")) {
            String call =
                    "{'role': 'assistant', 'tool_calls': [{'function': {'name': 'find', 'arguments': '{\\'id'}}]}";
            assertThat(prompt(server, HI.replace("'Hi'}", "'Hi'}, " + call))).contains("<function=find></function>");
        }
    }

    @Test
    void gemmasCallsEndAtTheMarkerOfAResult() throws IOException {
        try (TestServer server = saying(GEMMA, """
                <|channel>;thought\nHmm.\n;<channel|>;Wait.;<|tool_call>;call:find{id:;<|'|>;a\nb;<|'|>,n:3};\
                <tool_call|>;<|tool_call>call:now{}<tool_call|>;<|tool_response>;Made up.""")) {
            String find = "find{'id':'a\\nb','n':3}";
            assertThat(calls(server, "")).containsExactly(find, "now{}");
            assertThat(calls(server, ", 'parallel_tool_calls': false")).containsExactly(find);
            assertThat(streamedArguments(server)).containsExactly("{'id':", "'", "a\\nb", "','n':3}", "{}");
            assertSays(message(server, TOOLS), "Hmm.", "Wait.");
            assertThat(message(server, TOOLS + ", 'tool_choice': 'none'").has("tool_calls"))
                    .isFalse();
            assertThat(promptAfterCalls(server))
                    .contains("thought Hmm.\n\nWait.<channel|><|tool_call>call:find{id,n}", "<tool_call|>[tool]Done.");
        }
    }

    @Test
    void gemmaCanBeMadeToCall() throws IOException {
        try (TestServer server =
                saying(GEMMA, "<|tool_call>;call:find{id:<|'|>x;<|'|>;};<tool_call|>;<|tool_response>")) {
            for (String options : List.of(NAMED, ", 'tool_choice': 'required'", OFF, JSON)) {
                assertThat(calls(server, options)).containsExactly("find{'id':'x'}");
            }
        }
    }

    @Test
    void gemmasThoughtIsFreeOfTheSchemaAndCanBeSwitchedOff() throws IOException {
        try (TestServer server = saying(GEMMA, "<|channel>;thought\nNot JSON.;<channel|>;{'a': 1}")) {
            assertSays(message(server, JSON), "Not JSON.", "{'a': 1}");
            assertThat(prompt(server, HI + OFF)).endsWith("[model]<|channel>thought\n<channel|>");
            assertSays(message(server, OFF + JSON), "", "{'a': 1}");
        }
    }

    @Test
    void markersOutOfPlaceAreDropped() throws IOException {
        try (TestServer server = saying(GEMMA, "a;<channel|>;b;<|'|>;c <;<tool_call|>;<|")) {
            assertSays(message(server, ""), "", "abc <<|");
            assertSays(message(server, TOOLS), "", "abc <<|");
        }
    }

    @Test
    void harmonysChannelsAreReasoningAndContent() throws IOException {
        try (TestServer server = saying(
                HARMONY,
                "<|channel|>;analysis;<|message|>;Not JSON.;<|end|>;<|start|>;assistant;<|channel|>final<|message|>;{'a': 1}")) {
            for (String options : List.of("", JSON, TOOLS, TOOLS + JSON, TOOLS + ", 'tool_choice': 'none'")) {
                assertSays(message(server, options), "Not JSON.", "{'a': 1}");
            }
            assertThat(server.chat(HI + STREAM).joined("/delta/content")).isEqualTo("{\"a\": 1}");
            assertSays(message(server, ", 'max_tokens': 7"), "Not JSON.", "");
            assertThat(prompt(server, HI + ", 'reasoning_effort': 'high'")).startsWith("Effort high.");
            assertThat(prompt(server, HI + OFF)).startsWith("Effort low.").endsWith("<|channel|>final<|message|>");
            assertSays(message(server, OFF + ", 'guided_choice': ['yes']"), "", "yes");
        }
    }

    @Test
    void harmonysCallFollowsItsAnalysisAndItsPreamble() throws IOException {
        try (TestServer server = saying(HARMONY, """
                <|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant;\
                <|channel|>commentary<|message|>Wait.;<|end|>;<|start|>;assistant;<|channel|>;\
                commentary to=functions.find ;<|constrain|>;json;<|message|>;{'id': ;'<|end|>'};<|call|>;Made up.""")) {
            assertThat(calls(server, "")).containsExactly("find{'id': '<|end|>'}");
            assertThat(streamedArguments(server)).containsExactly("", "{'id': ", "'<|end|>'}");
            assertSays(message(server, TOOLS), "Hmm.", "Wait.");
            assertThat(promptAfterCalls(server)).contains("Hmm.\n\nWait.<|end|>[to find]{\"id\": ", "[tool]Done.");
        }
    }

    @Test
    void harmonysRecipientMayComeFirst() throws IOException {
        try (TestServer server =
                saying(HARMONY, " to=functions.find;<|channel|>;commentary json;<|message|>;{'id': 'x'}")) {
            for (String options : List.of("", NAMED, ", 'tool_choice': 'required'", OFF, JSON)) {
                assertThat(calls(server, options)).containsExactly("find{'id': 'x'}");
            }
        }
    }

    @Test
    void harmonysHistoryHasEachResultAfterItsOwnCall() throws IOException {
        try (TestServer server = saying(HARMONY, "x")) {
            String history = """
                    'Hi'}, {'role': 'assistant', 'reasoning_content': 'Hmm.', 'tool_calls':
                      [{'id': '1', 'function': {'name': 'now'}}, {'id': '2', 'function': {'name': 'find'}}]},
                    {'role': 'tool', 'tool_call_id': '2', 'content': 'B'}, {'role': 'tool', 'tool_call_id': '1', 'content': 'A'}""";
            assertThat(prompt(server, HI.replace("'Hi'}", history)))
                    .endsWith("Hmm.<|end|>[to now]{}[tool]A[to find]{}[tool]B[assistant]");
        }
    }

    @Test
    void aUsersMarkerStaysText() throws IOException {
        try (TestServer server = saying(HARMONY, "<|end|>")) {
            assertThat(server.post("/tokenize", "{" + HI.replace("Hi", "<|end|>") + "}")
                            .json()
                            .get("tokens"))
                    .isNotEmpty()
                    .doesNotContain(json("263"));
        }
    }
}
