package dev.lungo.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ToolChoice;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import dev.lungo.GenerationOptions;
import dev.lungo.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Thinking and tool calls, whole and streamed, from {@link Scripts#agent}. */
class ToolsTest {
    private static Model model;
    private static ChatModel chat;
    private static StreamingChatModel streaming;

    interface Assistant {
        String ask(String question);

        TokenStream stream(String question);
    }

    @BeforeAll
    static void load(@TempDir Path folder) throws IOException {
        model = Scripts.load(Scripts.agent(folder));
        GenerationOptions bounded = GenerationOptions.builder().maxTokens(100).build();
        chat = LungoChatModel.builder(model).options(bounded).build();
        streaming = LungoStreamingChatModel.builder(model).options(bounded).build();
    }

    @AfterAll
    static void close() {
        model.close();
    }

    private static ChatRequest.Builder withTools() {
        return ChatRequest.builder().messages(UserMessage.from("Hi")).toolSpecifications(Desk.TOOLS);
    }

    @Test
    void aResponseHasThinkingTextAndCalls() {
        ChatResponse response = chat.chat(withTools().build());

        assertThat(response.finishReason()).isEqualTo(FinishReason.TOOL_EXECUTION);
        assertThat(response.aiMessage().thinking()).isEqualTo("Hm, tools.");
        assertThat(response.aiMessage().text()).isEqualTo("Let me see.");
        assertThat(response.aiMessage().toolExecutionRequests())
                .map(call -> call.name() + call.arguments())
                .containsExactly("add{\"a\": 40, \"b\": 2}", "now{}");
    }

    @Test
    void theToolChoiceForbidsOrForcesCalls(@TempDir Path folder) throws IOException {
        assertThat(chat.chat(withTools().toolChoice(ToolChoice.NONE).build())
                        .aiMessage()
                        .toolExecutionRequests())
                .isEmpty();

        Path talker = Scripts.saying(
                folder, "No.", "<|im_end|>", "<tool_call>\n{'name': 'now', 'arguments': {}}\n</tool_call>");
        try (Model reluctant = Scripts.load(talker)) {
            // The call is the first token after the bytes, the seven markers and "No.".
            GenerationOptions secondChoice =
                    GenerationOptions.builder().logitBias(256 + 7 + 1, 10).build();
            ChatModel unwilling =
                    LungoChatModel.builder(reluctant).options(secondChoice).build();
            AiMessage forced = unwilling
                    .chat(withTools().toolChoice(ToolChoice.REQUIRED).build())
                    .aiMessage();

            assertThat(unwilling
                            .chat(withTools().toolChoice(ToolChoice.AUTO).build())
                            .aiMessage())
                    .isEqualTo(AiMessage.from("No."));
            assertThat(forced.toolExecutionRequests())
                    .map(ToolExecutionRequest::name)
                    .containsExactly("now");
            assertThat(forced.text()).isNull();
        }
    }

    @Test
    void aServiceRunsTheToolsAndReturnsTheirResults() {
        Assistant assistant = AiServices.builder(Assistant.class)
                .chatModel(chat)
                .streamingChatModel(streaming)
                .tools(new Desk())
                .build();
        assertThat(assistant.ask("Hi")).isEqualTo(Scripts.AGENT_ANSWER);

        CompletableFuture<ChatResponse> streamed = new CompletableFuture<>();
        StringBuilder text = new StringBuilder();
        assistant.stream("Hi")
                .onPartialResponse(text::append)
                .onCompleteResponse(streamed::complete)
                .onError(streamed::completeExceptionally)
                .start();
        assertThat(streamed.join().aiMessage().text()).isEqualTo(Scripts.AGENT_ANSWER);
        assertThat(text).hasToString("Let me see." + Scripts.AGENT_ANSWER);
    }

    @Test
    void eachCallIsCompleteBeforeTheNextBegins() throws InterruptedException {
        Transcript heard = new Transcript().follow(streaming, withTools().build());

        assertThat(heard.events)
                .containsExactly(
                        "thinks Hm",
                        "thinks , tools.",
                        "says Let me see.",
                        "writes 0 add {'a': 40,",
                        "writes 0 add  'b': 2}",
                        "calls 0 add {'a': 40, 'b': 2}",
                        "writes 1 now {}",
                        "calls 1 now {}",
                        "ends TOOL_EXECUTION");
        assertThat(heard.outcome.join().aiMessage().toolExecutionRequests())
                .isEqualTo(heard.completeCalls)
                .map(ToolExecutionRequest::id)
                .containsExactlyElementsOf(heard.partialCallIds);
    }

    @Test
    void aCallThatIsCutOffIsNeverComplete() throws InterruptedException {
        assertThat(new Transcript()
                        .follow(streaming, withTools().maxOutputTokens(6).build())
                        .events)
                .endsWith("writes 0 add {'a': 40,", "ends LENGTH");
        assertThat(new Transcript()
                        .follow(streaming, withTools().maxOutputTokens(8).build())
                        .events)
                .endsWith("calls 0 add {'a': 40, 'b': 2}", "ends LENGTH");
    }

    @Test
    void noCallIsCompleteAfterCancelling() throws InterruptedException {
        Transcript heard = new Transcript() {
            @Override
            public void onPartialToolCall(PartialToolCall call, PartialToolCallContext context) {
                onPartialToolCall(call);
                context.streamingHandle().cancel();
            }
        }.follow(streaming, withTools().build());

        assertThat(heard.events).endsWith("says Let me see.", "writes 0 add {'a': 40,");
    }
}
