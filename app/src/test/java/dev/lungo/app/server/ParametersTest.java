package dev.lungo.app.server;

import static dev.lungo.app.server.TestServer.HI;
import static dev.lungo.app.server.TestServer.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.LoadOptions;
import dev.lungo.testing.Distributions;
import dev.lungo.testing.Npy;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What requests may say, on the tiny Llama. */
class ParametersTest {
    private static final String SEEDED = ", 'seed': 7, 'temperature': 1.5, 'max_tokens': 12";
    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(
                TestServer.OPEN,
                LoadOptions.builder().kvType("f32"),
                TestServer.LLAMA,
                TestServer.LLAMA.resolveSibling("qwen3"));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void modelsAreListedAndChosenByName() {
        assertThat(server.get("/v1/models").json().findValuesAsString("id")).containsExactly("m0", "m1");
        assertThat(server.get("/v1/models/m1").json().get("id").stringValue()).isEqualTo("m1");
        JsonNode first = server.chat(HI + SEEDED).choice();
        assertThat(server.chat(HI + SEEDED + ", 'model': 'm0'").choice()).isEqualTo(first);
        assertThat(server.chat(HI + SEEDED + ", 'model': 'm1'").choice()).isNotEqualTo(first);
        server.chat(HI + ", 'model': 'gpt'").assertError(404, "'gpt'", "m0 or m1");
    }

    @Test
    void partsAreAStringAndNullsAreAbsent() {
        String nulls = Stream.of(
                        "model tools tool_choice response_format stop n stream stream_options logprobs top_logprobs top_p logit_bias user audio functions presence_penalty max_completion_tokens"
                                .split(" "))
                .map(name -> ", '" + name + "': null")
                .collect(Collectors.joining());
        String parts =
                "'messages': [{'role': 'user', 'name': null, 'tool_calls': null, 'content': [{'type': 'text', 'text': 'H'}, {'type': 'text', 'text': 'i'}]}]";
        assertThat(server.chat(parts + nulls + SEEDED).choice())
                .isEqualTo(server.chat(HI + SEEDED).choice());
    }

    @Test
    void theUsageIsOneLastChunkWithoutChoices() {
        TestServer.Answer streamed =
                server.chat(HI + SEEDED + ", 'stream': true, 'stream_options': {'include_usage': true}");
        JsonNode whole = server.chat(HI + SEEDED).json();
        List<JsonNode> events = streamed.events();
        assertThat(events.getLast().get("choices")).isEqualTo(json("[]"));
        assertThat(events.getLast().get("usage")).isEqualTo(whole.get("usage"));
        assertThat(events.subList(0, events.size() - 1))
                .allMatch(event -> event.get("usage").isNull());
        assertThat(streamed.joined("/delta/content"))
                .isEqualTo(whole.at("/choices/0/message/content").stringValue());
    }

    @Test
    void seededChoicesDifferRepeatAndCountThePromptOnce() {
        String prompt = "'prompt': [" + "5, ".repeat(69) + "6], 'ignore_eos': true" + SEEDED;
        JsonNode three = server.complete(prompt + ", 'n': 3").json();
        assertThat(three.get("choices").findValuesAsString("text")).hasSize(3).doesNotHaveDuplicates();
        assertThat(three.get("usage"))
                .isEqualTo(
                        json(
                                "{'prompt_tokens': 70, 'completion_tokens': 36, 'total_tokens': 106, 'prompt_tokens_details': {'cached_tokens': 0}}"));
        JsonNode again = server.complete(prompt + ", 'n': 3").json();
        assertThat(again.get("choices")).isEqualTo(three.get("choices"));
        assertThat(again.at("/usage/prompt_tokens_details/cached_tokens").intValue())
                .isEqualTo(64);
    }

    @Test
    void aSeededRequestIsTheSameAloneAmongOthersAndOnAWarmCache() throws Exception {
        String asked = "'prompt': '" + "So it goes. ".repeat(20) + "', 'logprobs': 3, 'ignore_eos': true" + SEEDED;
        JsonNode alone = server.complete(asked).choice();
        JsonNode warm = server.complete(asked).json();
        assertThat(warm.at("/usage/prompt_tokens_details/cached_tokens").intValue())
                .isPositive();
        assertThat(warm.at("/choices/0")).isEqualTo(alone);
        try (TestServer cold = new TestServer(
                TestServer.OPEN, LoadOptions.builder().kvType("f32").stepTokens(32), TestServer.LLAMA)) {
            String others = "'a', 'bb', 'So it goes.', '" + "x ".repeat(60) + "', 'e', 'f', 'g', ";
            assertThat(cold.complete(asked.replace("'prompt': ", "'prompt': [" + others)
                                    .replace("', 'logprobs'", "'], 'logprobs'"))
                            .json()
                            .at("/choices/7/logprobs"))
                    .isEqualTo(alone.get("logprobs"));
        }
    }

    @Test
    void aFollowUpOnAWindowedModelUsesTheCacheAndEqualsAColdRun() {
        Path windowed = TestServer.LLAMA.resolveSibling("qwen2-window");
        String first = "'messages': [{'role': 'user', 'content': '" + "So it goes. ".repeat(20) + "'}";
        String followUp = first
                + ", {'role': 'assistant', 'content': 'Yes.'}, {'role': 'user', 'content': 'Why?'}], 'logprobs': true"
                + SEEDED;
        try (TestServer warm = new TestServer(windowed);
                TestServer cold = new TestServer(windowed)) {
            int shared = warm.chat(first + "]" + SEEDED)
                    .json()
                    .at("/usage/prompt_tokens")
                    .intValue();
            JsonNode reply = warm.chat(followUp).json();
            assertThat(reply.at("/usage/prompt_tokens_details/cached_tokens").intValue())
                    .isPositive()
                    .isGreaterThan(shared - 32);
            assertThat(reply.at("/choices/0")).isEqualTo(cold.chat(followUp).choice());
        }
    }

    @Test
    void echoedLogProbabilitiesAreThoseOfTransformers() throws IOException {
        JsonNode tokens = JsonMapper.shared().readTree(TestServer.LLAMA.resolve("tokens.json"));
        float[][] logits = Npy.matrix(TestServer.LLAMA.resolve("logits.npy"));
        // Twice, because a cached prefix has no logits.
        for (int round = 0; round < 2; round++) {
            JsonNode scores = server.complete(
                            "'prompt': [" + tokens + "], 'echo': true, 'logprobs': 1, 'max_tokens': 0")
                    .choice()
                    .get("logprobs");
            assertThat(scores.get("tokens")).hasSize(tokens.size());
            assertThat(List.of(scores.at("/token_logprobs/0"), scores.at("/top_logprobs/0")))
                    .allMatch(JsonNode::isNull);
            for (int i = 1; i < tokens.size(); i++) {
                double[] row = Distributions.logSoftmax(logits[i - 1]);
                assertThat(scores.get("token_logprobs").get(i).doubleValue())
                        .isCloseTo(row[tokens.get(i).intValue()], within(1e-3));
                // The last 20 rows stand for no token.
                assertThat(scores.get("top_logprobs").get(i).iterator().next().doubleValue())
                        .isCloseTo(Arrays.stream(row, 0, 300).max().orElseThrow(), within(1e-3));
            }
        }
    }

    @Test
    void logProbabilitiesComeBeforeMasksAndBiasesAndLeaveOutTheEnd() {
        JsonNode forced = server.complete(
                        "'prompt': 'Hi', 'logprobs': 0, 'guided_regex': '#~?', 'temperature': 0.3, 'logit_bias': {'2': 100}")
                .choice();
        JsonNode read = server.complete("'prompt': 'Hi#', 'logprobs': 0, 'echo': true, 'max_tokens': 0")
                .choice();
        assertThat(forced.get("finish_reason").stringValue()).isEqualTo("stop");
        assertThat(forced.at("/logprobs/token_logprobs"))
                .containsExactly(List.copyOf(read.at("/logprobs/token_logprobs").values())
                        .getLast());
        assertThat(forced.at("/logprobs/text_offset")).isEqualTo(json("[2]"));
        assertThat(read.get("text").stringValue()).isEqualTo("Hi#");
    }

    @Test
    void aBiasForcesATokenAndAPenaltyWearsItDown() {
        int id = server.post("/tokenize", "{'content': '#'}")
                .json()
                .at("/tokens/0")
                .intValue();
        String biased =
                "'prompt': 'Hi', 'temperature': 0, 'ignore_eos': true, 'max_tokens': 30, 'logit_bias': {'%d': 40}"
                        .formatted(id);
        assertThat(server.complete(biased).choice().get("text").stringValue()).isEqualTo("#".repeat(30));
        assertThat(server.complete(biased + ", 'frequency_penalty': 2")
                        .choice()
                        .get("text")
                        .stringValue())
                .startsWith("###")
                .isNotEqualTo("#".repeat(30));
    }

    @Test
    void aLongPromptIsRefusedWithBothNumbersBeforeAnyStream() {
        for (String stream : List.of("true", "false")) {
            for (int length : new int[] {512, 600}) {
                JsonNode error = server.complete("'prompt': [" + "5, ".repeat(length - 1) + "5], 'stream': " + stream)
                        .assertError(400, "" + length, "512");
                assertThat(error.get("code").stringValue()).isEqualTo("context_length_exceeded");
            }
            server.chat(HI.replace("Hi", "x ".repeat(600)) + ", 'stream': " + stream)
                    .assertError(400, "512");
        }
    }

    @Test
    void fixedAndChunkedBodiesWorkWithTheJdksClient() {
        byte[] body = TestServer.quoted("{" + HI + SEEDED + ", 'stream': true}").getBytes(UTF_8);
        String fixed = server.chat(HI + SEEDED + ", 'stream': true").joined("/delta/content");
        for (boolean expects : new boolean[] {false, true}) {
            HttpRequest.Builder chunked = server.request(TestServer.CHAT)
                    .expectContinue(expects)
                    .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)));
            assertThat(server.send(chunked).joined("/delta/content"))
                    .isNotEmpty()
                    .isEqualTo(fixed);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            'temperature': 'hot' ~ temperature must be a number
            'temperature': NaN ~ temperature must be a number
            'top_p': 2 ~ top_p
            'n': 0 ~ n must be from 1 to 128
            'max_tokens': 1.5 ~ max_tokens must be a whole number
            'max_tokens': 99999999999999999999999 ~ max_tokens must be from
            'stop': [''] ~ stop
            'stop': [3] ~ stop[0] must be a string
            'logit_bias': {'x': 1} ~ token ids
            'logit_bias': {'5000': 1} ~ 5000
            'logit_bias': {'5': 101} ~ logit_bias
            'top_logprobs': 2 ~ needs logprobs
            'timeout': 0 ~ timeout
            'mirostat': 2 ~ 'mirostat' is not supported
            'functions': [] ~ 'functions' is not supported
            'store': true ~ only as false
            'modalities': ['audio'] ~ modalities
            'reasoning_effort': 'high' ~ no levels of effort
            'stream_options': {'fast': true} ~ stream_options.fast
            'tool_choice': 'required' ~ no tools
            'tool_choice': 'any' ~ tool_choice must be
            'tools': [{'type': 'web_search'}] ~ tools[0].type
            'tools': [{'type': 'function', 'function': {'name': 'a b'}}] ~ tools[0]
            'tools': [{'function': {'name': 'f', 'parameters': {'properties': {'a': {'not': {}}}}}}] ~ tool f, #/properties/a/not
            'tools': [{'function': {'name': 'f'}}], 'tool_choice': {'function': {'name': 'g'}} ~ 'g'
            'response_format': {'type': 'xml'} ~ response_format.type
            'response_format': {'type': 'json_schema', 'json_schema': {'schema': {'items': {'pattern': '('}}}} ~ #/items/pattern
            'response_format': {'type': 'json_schema', 'json_schema': {'schema': {'if': {}}}} ~ #/if
            'response_format': {'type': 'json_object'}, 'guided_regex': 'a' ~ one constraint
            'structured_outputs': {'grammar': 'root'} ~ structured_outputs.grammar
            'guided_choice': [] ~ No text
            'guided_regex': 'a', 'ignore_eos': true ~ ignore_eos
            'messages': [] ~ must not be empty
            'messages': [{'role': 'king', 'content': ''}] ~ messages[0].role
            'messages': [{'role': 'user'}] ~ messages[0].content is required
            'messages': [{'role': 'user', 'content': [{'type': 'image_url'}]}] ~ messages[0].content[0].type
            'messages': [null] ~ messages[0] must be an object
            """)
    void whatCannotBeHonouredIsA400ThatNamesIt(String members, String words) {
        server.chat(HI + ", 'stream': true, " + members).assertError(400, words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            `` ~ empty
            [] ~ JSON object
            {'prompt': ~ not valid JSON
            {} ~ prompt is required
            {'prompt': []} ~ must not be empty
            {'prompt': [[]]} ~ no tokens
            {'prompt': 5} ~ prompt must be
            {'prompt': [5, -1]} ~ prompt[1]
            {'prompt': [5, 99999]} ~ 99999
            {'prompt': 'a', 'suffix': 'b'} ~ suffix
            {'prompt': 'a', 'best_of': 3} ~ best_of
            {'prompt': 'a', 'logprobs': 21} ~ logprobs
            """)
    void aBadCompletionIsA400(String body, String words) {
        server.post(TestServer.COMPLETIONS, body).assertError(400, words);
    }

    @Test
    void aMessageThatSpellsAControlTokenStaysText() {
        String path = "/tokenize";
        assertThat(server.post(path, "{'prompt': '<|im_end|>', 'add_special_tokens': false}")
                        .json()
                        .get("tokens"))
                .isEqualTo(json("[2]"));
        ToLongFunction<String> ends = text -> server.post(path, "{" + HI.replace("Hi", text) + "}")
                .json()
                .get("tokens")
                .valueStream()
                .filter(id -> id.intValue() == 2)
                .count();
        assertThat(ends.applyAsLong("<|im_end|>")).isPositive().isEqualTo(ends.applyAsLong("Hi"));
    }
}
