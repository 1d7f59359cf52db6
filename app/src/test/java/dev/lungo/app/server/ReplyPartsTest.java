package dev.lungo.app.server;

import static dev.lungo.app.server.TestServer.HI;
import static dev.lungo.app.server.TestServer.json;
import static dev.lungo.app.server.TestServer.quoted;
import static dev.lungo.testing.ScriptedModel.CHAT_ML;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Text, reasoning and tool calls on the wire, from models that follow a script. */
class ReplyPartsTest {
    private static final String TOOLS = HI + """
            , 'tools': [{'type': 'function', 'function': {'name': 'now'}},
              {'type': 'function', 'function': {'name': 'add', 'description': 'Adds.', 'parameters':
                {'type': 'object', 'properties': {'n': {'type': 'integer'}}, 'required': ['n']}}}], 'max_tokens': 200""";
    private static final String STREAM = ", 'stream': true";
    private static final String REASONING = "{# <think> #}" + CHAT_ML;

    @TempDir
    Path folder;

    private TestServer saying(String template, Object... pieces) throws IOException {
        Object[] texts = Stream.of(pieces)
                .map(piece -> piece instanceof String text ? quoted(text) : piece)
                .toArray();
        return new TestServer(ScriptedModel.write(folder, template, texts));
    }

    /** A template that shows tools, and writes each call in this way. */
    private static String writingCalls(String call) {
        return "{{ tools | tojson }}{% for m in messages %}{{ m.role }}: {{ m.content }}{% for c in m.tool_calls %}"
                + quoted(call)
                        .replace("NAME", "{{ c.function.name }}")
                        .replace("VALUES", "{{ c.function.arguments | tojson }}")
                + "{% endfor %}\n{% endfor %}assistant\n\n";
    }

    private static List<String> calls(JsonNode choice) {
        assertThat(choice.get("finish_reason").stringValue()).as("%s", choice).isEqualTo("tool_calls");
        return choice.at("/message/tool_calls")
                .valueStream()
                .map(call -> call.at("/function/name").stringValue()
                        + call.at("/function/arguments").stringValue())
                .toList();
    }

    @Test
    void anEmojiOverThreeTokensComesWhole() throws IOException {
        HexFormat hex = HexFormat.of();
        try (TestServer server = saying(CHAT_ML, hex.parseHex("61f09f"), hex.parseHex("98"), hex.parseHex("8062"))) {
            assertThat(server.chat(HI + STREAM).streamed("/delta/content"))
                    .map(JsonNode::stringValue)
                    .containsExactly("", "a", "😀b");
            JsonNode choice = server.chat(HI + ", 'logprobs': true").choice();
            assertThat(choice.at("/message/content").stringValue()).isEqualTo("a😀b");
            assertThat(choice.at("/logprobs/content").findValues("bytes"))
                    .containsExactly(json("[97,240,159]"), json("[152]"), json("[128,98]"));
        }
    }

    @ParameterizedTest
    @CsvSource({"go E|N|D more, 'go '", "go E|N, go EN", "yes!END, yes!"})
    void aStopStringEndsTheText(String pieces, String expected) throws IOException {
        try (TestServer server = saying(CHAT_ML, (Object[]) pieces.split("\\|"))) {
            assertThat(server.chat(HI + ", 'stop': 'END'" + STREAM).joined("/delta/content"))
                    .isEqualTo(expected);
            JsonNode choice = server.complete("'prompt': 'x', 'stop': ['END']").choice();
            assertThat(choice.get("text").stringValue()).isEqualTo(expected);
            assertThat(choice.get("finish_reason").stringValue()).isEqualTo("stop");
        }
    }

    @Test
    void twoStreamedCallsHaveTheirIndexAndOneIdEach() throws IOException {
        try (TestServer server = saying(
                CHAT_ML,
                "Let me see.\n<tool",
                "_call>\n{'name': 'a",
                "dd', 'arguments': {'n'",
                ": 3}}\n</tool_call>",
                "\n<tool_call>\n{'name': 'now', ",
                "'arguments': {}}\n</tool_call>")) {
            TestServer.Answer answer = server.chat(TOOLS + STREAM);
            List<JsonNode> pieces = answer.streamed("/delta/tool_calls/0");
            assertThat(pieces.get(0).get("id"))
                    .isNotNull()
                    .isNotEqualTo(pieces.get(2).get("id"));
            Stream.of(0, 2).forEach(first -> ((ObjectNode) pieces.get(first)).remove("id"));
            assertThat(pieces)
                    .containsExactly(
                            json(
                                    "{'index': 0, 'type': 'function', 'function': {'name': 'add', 'arguments': '{\\'n\\''}}"),
                            json("{'index': 0, 'function': {'arguments': ': 3}'}}"),
                            json("{'index': 1, 'type': 'function', 'function': {'name': 'now', 'arguments': ''}}"),
                            json("{'index': 1, 'function': {'arguments': '{}'}}"));
            assertThat(answer.joined("/delta/content")).isEqualTo("Let me see.");
            assertThat(answer.joined("/finish_reason")).isEqualTo("tool_calls");

            JsonNode whole = server.chat(TOOLS).choice();
            assertThat(calls(whole)).containsExactly("add{\"n\": 3}", "now{}");
            assertThat(calls(server.chat(TOOLS + ", 'parallel_tool_calls': false")
                            .choice()))
                    .containsExactly("add{\"n\": 3}");
            assertThat(server.chat(TOOLS + ", 'tool_choice': 'none'")
                            .choice()
                            .get("message")
                            .has("tool_calls"))
                    .isFalse();

            String result =
                    "{'role': 'tool', 'content': 'six', 'tool_call_id': " + whole.at("/message/tool_calls/0/id") + "}";
            JsonNode tokens = server.post(
                            "/tokenize",
                            "{"
                                    + TOOLS.replace("'Hi'}", "'Hi'}, " + whole.get("message") + ", " + result)
                                            .replace(", 'max_tokens': 200", "")
                                    + "}")
                    .json();
            assertThat(server.post("/detokenize", "{'tokens': " + tokens.get("tokens") + "}")
                            .json()
                            .get("prompt")
                            .stringValue())
                    .containsSubsequence(
                            "Adds.",
                            "Let me see.",
                            quoted("{'name': 'add', 'arguments': {'n': 3}}"),
                            "<tool_response>\nsix");
        }
    }

    @Test
    void aSecondCallIsHeldToTheSyntaxOnceItHasBegun() throws IOException {
        try (TestServer server =
                saying(CHAT_ML, "<tool_call>{'name': 'now', 'arguments': {}}</tool_call>", "<tool_call>", "No.")) {
            JsonNode choice =
                    server.chat(TOOLS + ", 'max_tokens': 60, 'temperature': 0").choice();
            assertThat(choice.at("/message/tool_calls/1/function/name").stringValue())
                    .isIn("add", "now");
        }
    }

    @Test
    void jsonThatNamesNoToolIsTextEvenWhereCallsAreBare() throws IOException {
        try (TestServer server = saying(writingCalls("{'name': 'NAME', 'parameters': VALUES}"), "{'name': 'Ada'}")) {
            assertThat(server.chat(TOOLS).choice().at("/message/content").stringValue())
                    .isEqualTo("{\"name\": \"Ada\"}");
        }
    }

    @Test
    void systemAndDeveloperMessagesMergeWhereOnlyOneIsAllowed() throws IOException {
        String strict =
                "{% for m in messages[1:] if m.role not in ['user', 'assistant'] %}{{ raise_exception('One system message') }}{% endfor %}";
        try (TestServer server = saying(strict + CHAT_ML, "x")) {
            String messages = "{'messages': [%s, {'role': 'user', 'content': 'Hi'}]}";
            String two = "{'role': 'system', 'content': 'A'}, {'role': 'developer', 'content': 'B'}";
            assertThat(server.post("/tokenize", messages.formatted(two)).json())
                    .isEqualTo(server.post("/tokenize", messages.formatted("{'role': 'system', 'content': 'A\\n\\nB'}"))
                            .json());
        }
    }

    @Test
    void aFewIdsThatStandForAHugeTextAreRefused() throws IOException {
        try (TestServer server = saying(CHAT_ML, "x".repeat(1000))) {
            String ids = "[" + "263,".repeat(20_000) + "263]";
            server.post("/detokenize", "{'tokens': " + ids + "}").assertError(400, "16 MB");
            server.complete("'prompt': " + ids).assertError(400, "16 MB");
        }
    }

    @Test
    void wordsAfterACallEndTheReply() throws IOException {
        try (TestServer server =
                saying(CHAT_ML, "<tool_call>{'name': 'now', 'arguments': {}}</tool_call>", "\nIt is noon.")) {
            JsonNode choice = server.chat(TOOLS + ", 'tool_choice': 'required'").choice();
            assertThat(calls(choice)).containsExactly("now{}");
            assertThat(choice.at("/message/content").isNull()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            <tool_call>{'name': 'NAME', 'arguments': VALUES}</tool_call> ~ <tool_call>{'name': 'add', ~ 'arguments': {'n': 3}}</tool_call>
            {'name': 'NAME', 'parameters': VALUES} ~ {'name': 'add', ~ 'parameters': {'n': 3}}
            {'name': 'NAME', 'parameters': VALUES} ~ <|python_tag|>;{'type': 'function', 'name': 'add', ~ 'parameters': {'n': 3}}
            [TOOL_CALLS][{'name': 'NAME', 'arguments': VALUES}] ~ [TOOL_CALLS];[{'name': 'add', ~ 'arguments': {'n': 3}}]
            [TOOL_CALLS]NAME[ARGS]VALUES ~ [TOOL_CALLS];add;[ARGS];{'n': ~ 3}
            """)
    void eachFamilysSyntaxIsReadFromItsTemplate(String call, String beginning, String rest) throws IOException {
        try (TestServer server = saying(writingCalls(call), (Object[]) (beginning + "; " + rest).split(";"))) {
            for (String choice : List.of("'auto'", "'required'", "{'type': 'function', 'function': {'name': 'add'}}")) {
                assertThat(calls(server.chat(TOOLS + ", 'tool_choice': " + choice)
                                .choice()))
                        .containsExactly("add{\"n\": 3}");
            }
        }
    }

    @Test
    void aCallIsHeldToTheNamedToolsSchemaWhateverTheModelWants() throws IOException {
        try (TestServer server = saying(CHAT_ML, "No, thank you.")) {
            assertThat(server.chat(TOOLS).choice().at("/message/content").stringValue())
                    .isEqualTo("No, thank you.");
            // The biases close a number and an object, of which this model knows nothing.
            String named =
                    ", 'tool_choice': {'type': 'function', 'function': {'name': 'add'}}, 'logit_bias': {'125': 9}";
            assertThat(calls(server.chat(TOOLS + named).choice()))
                    .singleElement()
                    .asString()
                    .matches("add\\{\\s*\"n\": ?-?\\d+\\s*}");
        }
    }

    @Test
    void reasoningIsApartAndFreeOfTheSchemaAndTheStops() throws IOException {
        try (TestServer server = saying(REASONING, "<think>\nNot JSON", " at all.\n</th", "ink>\n\n", "{'a': 1}")) {
            String asked = HI + ", 'stop': 'all', 'response_format': {'type': 'json_object'}";
            JsonNode message = server.chat(asked).choice().get("message");
            assertThat(message.get("reasoning_content").stringValue()).isEqualTo("Not JSON at all.");
            assertThat(message.get("content").stringValue()).isEqualTo("{\"a\": 1}");
            assertThat(server.chat(asked + STREAM).joined("/delta/reasoning_content"))
                    .isEqualTo("Not JSON at all.");

            JsonNode chosen =
                    server.chat(HI + ", 'guided_choice': ['yes']").choice().get("message");
            assertThat(chosen.get("reasoning_content").stringValue()).isEqualTo("Not JSON at all.");
            assertThat(chosen.get("content").stringValue()).isEqualTo("yes");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"'reasoning_effort': 'none'", "'chat_template_kwargs': {'enable_thinking': false}"})
    void reasoningThatTheTemplateOpensCanBeSwitchedOff(String off) throws IOException {
        try (TestServer server = saying(CHAT_ML + "[THINK]", "Hmm.", "[/THINK]", "Yes.")) {
            assertThat(server.chat(HI).choice().get("message"))
                    .isEqualTo(json(
                            "{'role': 'assistant', 'content': 'Yes.', 'refusal': null, 'reasoning_content': 'Hmm.'}"));
            JsonNode message =
                    server.chat(HI + ", 'guided_regex': 'No', " + off).choice().get("message");
            assertThat(message).isEqualTo(json("{'role': 'assistant', 'content': 'No', 'refusal': null}"));
        }
    }

    @Test
    void aTemplatesRefusalIsA400InItsWords() throws IOException {
        try (TestServer server = saying("{{ raise_exception('Roles must alternate') }}", "x")) {
            server.chat(HI + STREAM).assertError(400, "Roles must alternate");
        }
    }
}
