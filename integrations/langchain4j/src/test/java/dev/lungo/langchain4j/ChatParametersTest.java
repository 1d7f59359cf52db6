package dev.lungo.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.AsyncNotSupportedException;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.exception.TimeoutException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.listener.ChatModelErrorContext;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.listener.ChatModelRequestContext;
import dev.langchain4j.model.chat.listener.ChatModelResponseContext;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ToolChoice;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.openai.OpenAiChatRequestParameters;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.lungo.ContextLengthException;
import dev.lungo.GenerationOptions;
import dev.lungo.Model;
import dev.lungo.QueueFullException;
import dev.lungo.ReplyStream;
import dev.lungo.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a model that says "abab…". The script's next token has a logit of 35.8, and all others have 0. */
class ChatParametersTest {
    private static Model model;

    @BeforeAll
    static void load(@TempDir Path folder) throws IOException {
        model = Scripts.load(Scripts.endless(folder));
    }

    @AfterAll
    static void close() {
        model.close();
    }

    private static ChatRequest.Builder hi() {
        return ChatRequest.builder().messages(UserMessage.from("Hi"));
    }

    private static GenerationOptions.Builder fiveTokens() {
        return GenerationOptions.builder().maxTokens(5).seed(1);
    }

    private static ChatModel chat(GenerationOptions.Builder options) {
        return LungoChatModel.builder(model).options(options.build()).build();
    }

    private static String say(GenerationOptions.Builder options, ChatRequest.Builder request) {
        return chat(options).chat(request.build()).aiMessage().text();
    }

    @Test
    void aResponseCountsItsTokensAndSaysWhyItEnded() {
        ChatResponse response = chat(fiveTokens()).chat(hi().build());

        assertThat(response.aiMessage().text()).isEqualTo("ababa");
        assertThat(response.aiMessage().thinking()).isNull();
        assertThat(response.finishReason()).isEqualTo(FinishReason.LENGTH);
        assertThat(response.tokenUsage()).isEqualTo(new TokenUsage(Scripts.HI_TOKENS, 5));
    }

    @Test
    void aRequestOverridesTheDefaultsAndTheyOverrideTheOptions() {
        ChatModel chat = LungoChatModel.builder(model)
                .options(fiveTokens().build())
                .defaultRequestParameters(
                        ChatRequestParameters.builder().maxOutputTokens(3).build())
                .build();

        assertThat(chat.chat("Hi")).isEqualTo("aba");
        assertThat(chat.chat(hi().maxOutputTokens(2).build()).aiMessage().text())
                .isEqualTo("ab");
    }

    @Test
    void heatLeavesTheScriptUnlessTopKOrTopPKeepsOneToken() {
        assertThat(say(fiveTokens(), hi().temperature(100.0))).isNotEqualTo("ababa");
        assertThat(say(fiveTokens(), hi().temperature(100.0).topK(1))).isEqualTo("ababa");
        assertThat(say(fiveTokens(), hi().temperature(100.0).topP(0.001))).isEqualTo("ababa");
    }

    @Test
    void presenceCostsOnceAndFrequencyEachTime() {
        assertThat(say(fiveTokens().logitBias('z', 34.5), hi().presencePenalty(2.0)))
                .startsWith("abz");
        assertThat(say(fiveTokens().logitBias('z', 33), hi().presencePenalty(2.0)))
                .isEqualTo("ababa");
        assertThat(say(fiveTokens().logitBias('z', 33), hi().frequencyPenalty(2.0)))
                .isEqualTo("ababz");
    }

    @Test
    void stopSequencesJoinThoseOfTheOptions() {
        ChatResponse response =
                chat(fiveTokens()).chat(hi().stopSequences(List.of("ba")).build());

        assertThat(response.aiMessage().text()).isEqualTo("a");
        assertThat(response.finishReason()).isEqualTo(FinishReason.STOP);
        assertThat(say(fiveTokens().stop("b"), hi().stopSequences(List.of("z"))))
                .isEqualTo("a");
    }

    @Test
    void theJsonFormatForcesAnObject() {
        assertThat(say(fiveTokens().logitBias('}', 10), hi().responseFormat(ResponseFormat.JSON)))
                .isEqualTo("{}");
        assertThat(say(fiveTokens(), hi().responseFormat(ResponseFormat.TEXT))).isEqualTo("ababa");
    }

    @Test
    void listenersHearOfRequestsResponsesAndErrors() throws InterruptedException {
        List<String> heard = new ArrayList<>();
        ChatModelListener listener = new ChatModelListener() {
            @Override
            public void onRequest(ChatModelRequestContext context) {
                heard.add("asks " + context.chatRequest().modelName());
            }

            @Override
            public void onResponse(ChatModelResponseContext context) {
                heard.add(context.chatResponse().modelName() + " says "
                        + context.chatResponse().aiMessage().text());
            }

            @Override
            public void onError(ChatModelErrorContext context) {
                heard.add(context.error().getClass().getSimpleName());
            }
        };
        ChatRequestParameters named = ChatRequestParameters.builder()
                .modelName("abby")
                .maxOutputTokens(2)
                .build();
        ChatModel chat = LungoChatModel.builder(model)
                .defaultRequestParameters(named)
                .listeners(List.of(listener))
                .build();
        var streaming = LungoStreamingChatModel.builder(model)
                .defaultRequestParameters(named)
                .listeners(List.of(listener))
                .build();
        ChatRequest forAnother = hi().modelName("zed").build();
        List<String> expected = List.of("asks abby", "abby says ab", "asks zed", "UnsupportedFeatureException");

        chat.chat("Hi");
        assertThatThrownBy(() -> chat.chat(forAnother)).hasMessageContaining("'zed'");
        assertThat(heard).isEqualTo(expected);

        heard.clear();
        new Transcript().follow(streaming, hi().build());
        new Transcript().follow(streaming, forAnother);
        assertThat(heard).isEqualTo(expected);
    }

    @Test
    void whatCannotBeAppliedIsRefused() {
        ChatRequestParameters foreign =
                OpenAiChatRequestParameters.builder().seed(3).build();

        assertThatThrownBy(() -> say(fiveTokens(), hi().parameters(foreign)))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("OpenAiChatRequestParameters");
        assertThatThrownBy(LungoChatModel.builder(model).defaultRequestParameters(foreign)::build)
                .isInstanceOf(UnsupportedFeatureException.class);
        assertThatThrownBy(() -> chat(fiveTokens().tool(Tool.of("now", ""))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("tool specifications");
        assertThatThrownBy(chat(fiveTokens()).chatAsync("Hi")::join)
                .hasCauseInstanceOf(AsyncNotSupportedException.class);
    }

    @Test
    void aRequestThatCanNeverWorkIsInvalid() {
        assertThatThrownBy(() -> say(fiveTokens(), hi().topP(2.0)))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("top-p");
        assertThatThrownBy(() -> say(fiveTokens(), hi().toolChoice(ToolChoice.REQUIRED)))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("no tools");
        assertThatThrownBy(() -> chat(fiveTokens()).chat("x ".repeat(model.contextLength() / 2)))
                .isInstanceOf(InvalidRequestException.class)
                .hasCauseInstanceOf(ContextLengthException.class);
    }

    @Test
    void aFullQueueIsARateLimit() {
        ReplyStream running = model.streamCompletion("a", GenerationOptions.defaults());
        try (running) {
            assertThatThrownBy(() -> say(fiveTokens(), hi()))
                    .isInstanceOf(RateLimitException.class)
                    .hasCauseInstanceOf(QueueFullException.class);
        } finally {
            var _ = running.reply();
        }
    }

    @Test
    void aReplyWhoseTimeRunsOutIsATimeout() {
        assertThatThrownBy(() -> say(GenerationOptions.builder().timeout(Duration.ofNanos(1)), hi()))
                .isInstanceOf(TimeoutException.class);
    }
}
