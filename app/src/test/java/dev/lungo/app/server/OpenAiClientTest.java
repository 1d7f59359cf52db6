package dev.lungo.app.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.http.StreamResponse;
import com.openai.errors.BadRequestException;
import com.openai.helpers.ChatCompletionAccumulator;
import com.openai.models.chat.completions.ChatCompletion;
import com.openai.models.chat.completions.ChatCompletionChunk;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.chat.completions.ChatCompletionMessage;
import com.openai.models.chat.completions.ChatCompletionMessageFunctionToolCall;
import com.openai.models.chat.completions.ChatCompletionStreamOptions;
import com.openai.models.chat.completions.ChatCompletionToolChoiceOption;
import com.openai.models.chat.completions.ChatCompletionToolMessageParam;
import dev.lungo.LoadOptions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenAI's own Java client, with its validation of responses on, against a real model. */
class OpenAiClientTest {
    private static TestServer server;
    private static OpenAIClient client;

    public static class Weather {
        public String city;
    }

    public static class Person {
        public String name;
        public int age;
    }

    @BeforeAll
    static void start() {
        server = new TestServer(
                TestServer.OPEN, LoadOptions.builder().quantize("q8_0"), "HuggingFaceTB/SmolLM2-135M-Instruct");
        client = OpenAIOkHttpClient.builder()
                .baseUrl(server.server.uri() + "/v1")
                .apiKey("unused")
                .responseValidation(true)
                .build();
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
    }

    private static ChatCompletionCreateParams.Builder asking(String question) {
        return ChatCompletionCreateParams.builder()
                .model("m0")
                .temperature(0)
                .maxCompletionTokens(100)
                .addUserMessage(question);
    }

    private static ChatCompletion streamed(ChatCompletionCreateParams.Builder request) {
        ChatCompletionAccumulator whole = ChatCompletionAccumulator.create();
        request.streamOptions(
                ChatCompletionStreamOptions.builder().includeUsage(true).build());
        try (StreamResponse<ChatCompletionChunk> chunks =
                client.chat().completions().createStreaming(request.build())) {
            chunks.stream().forEach(whole::accumulate);
        }
        return whole.chatCompletion();
    }

    @Test
    void aChatIsTheSamePlainAndStreamed() {
        assertThat(client.models().list().data().getFirst().id()).isEqualTo("m0");
        ChatCompletionCreateParams.Builder request =
                asking("What is the capital of France?").logprobs(true).topLogprobs(2);
        ChatCompletion plain = client.chat().completions().create(request.build());
        ChatCompletion pieces = streamed(request);
        assertThat(plain.choices().getFirst().message().content().orElseThrow()).contains("Paris");
        assertThat(pieces.choices().getFirst().message().content())
                .isEqualTo(plain.choices().getFirst().message().content());
        assertThat(pieces.choices().getFirst().logprobs().orElseThrow().content())
                .isEqualTo(plain.choices().getFirst().logprobs().orElseThrow().content());
        assertThat(pieces.usage().orElseThrow().totalTokens())
                .isEqualTo(plain.usage().orElseThrow().totalTokens());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aToolIsCalledAndItsResultIsSentBack(boolean streams) {
        ChatCompletionCreateParams.Builder request = asking("What is the weather in Paris?")
                .addTool(Weather.class)
                .toolChoice(ChatCompletionToolChoiceOption.Auto.REQUIRED);
        ChatCompletion.Choice choice = (streams
                        ? streamed(request)
                        : client.chat().completions().create(request.build()))
                .choices()
                .getFirst();
        assertThat(choice.finishReason()).isEqualTo(ChatCompletion.Choice.FinishReason.TOOL_CALLS);
        ChatCompletionMessage message = choice.message();
        ChatCompletionMessageFunctionToolCall call =
                message.toolCalls().orElseThrow().getFirst().asFunction();
        assertThat(call.function().arguments(Weather.class).city).isEqualTo("Paris");

        request.addMessage(message)
                .addMessage(ChatCompletionToolMessageParam.builder()
                        .toolCallId(call.id())
                        .content("Sunny, 23 degrees.")
                        .build())
                .toolChoice(ChatCompletionToolChoiceOption.Auto.NONE);
        assertThat(streamed(request).choices().getFirst().message().content().orElseThrow())
                .containsIgnoringCase("sunny");
    }

    @Test
    void aClassIsFilledThroughItsSchema() {
        Person person = client.chat()
                .completions()
                .create(asking("Ada is 36 years old. Give her name and age as JSON.")
                        .responseFormat(Person.class)
                        .build())
                .choices()
                .getFirst()
                .message()
                .content()
                .orElseThrow();
        assertThat(person.name + person.age).isEqualTo("Ada36");
    }

    @Test
    void anErrorHasItsCode() {
        assertThatThrownBy(() -> client.chat()
                        .completions()
                        .create(asking("word ".repeat(9000)).build()))
                .isInstanceOfSatisfying(
                        BadRequestException.class, e -> assertThat(e.code()).hasValue("context_length_exceeded"));
    }
}
