package dev.lungo.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.ModelNotFoundException;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import dev.lungo.langchain4j.Shapes.Tree;
import dev.lungo.testing.ServeProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** LangChain4j's own OpenAI client against {@code lungo serve}. */
class OpenAiClientTest {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private static ServeProcess server;

    interface Assistant {
        String ask(String question);

        TokenStream stream(String question);

        Tree tree(String text);
    }

    @BeforeAll
    static void serve(@TempDir Path folder) throws IOException, InterruptedException {
        Path tree =
                Scripts.saying(folder.resolve("tree"), "{'label': 'root', 'below': [{'label': 'leaf', 'below': []}]}");
        server = new ServeProcess(
                Scripts.endless(folder.resolve("endless")).toString(),
                Scripts.agent(folder.resolve("agent")).toString(),
                tree.toString(),
                References.EMBEDDER.toString(),
                "--alias=endless",
                "--alias=agent",
                "--alias=tree",
                "--alias=embedder",
                "--threads=1");
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
    }

    private static OpenAiChatModel.OpenAiChatModelBuilder chat(String name) {
        return OpenAiChatModel.builder()
                .baseUrl(server.baseUrl())
                .timeout(PATIENCE)
                .modelName(name)
                .temperature(0.0)
                .maxRetries(0);
    }

    private static OpenAiStreamingChatModel.OpenAiStreamingChatModelBuilder streaming(String name) {
        return OpenAiStreamingChatModel.builder()
                .baseUrl(server.baseUrl())
                .timeout(PATIENCE)
                .modelName(name)
                .temperature(0.0);
    }

    private static ChatRequest.Builder hi() {
        return ChatRequest.builder().messages(UserMessage.from("Hi"));
    }

    @Test
    void aChatTakesTheUsualParameters() {
        ChatModel model = chat("endless").apiKey("unused").seed(1).user("ada").build();
        ChatResponse response = model.chat(hi().topP(0.9)
                .presencePenalty(0.1)
                .frequencyPenalty(0.1)
                .maxOutputTokens(5)
                .build());

        assertThat(response.aiMessage().text()).isEqualTo("ababa");
        assertThat(response.finishReason()).isEqualTo(FinishReason.LENGTH);
        assertThat(response.modelName()).isEqualTo("endless");
        assertThat(response.tokenUsage().inputTokenCount()).isEqualTo(Scripts.HI_TOKENS);
        assertThat(model.chat(hi().stopSequences(List.of("ba")).build())
                        .aiMessage()
                        .text())
                .isEqualTo("a");
    }

    @Test
    void aStreamHasItsPiecesAndItsUsage() {
        Transcript heard = new Transcript();
        streaming("endless").maxCompletionTokens(3).build().chat(hi().build(), heard);

        assertThat(heard.outcome.join().tokenUsage().outputTokenCount()).isEqualTo(3);
        assertThat(heard.outcome.join().finishReason()).isEqualTo(FinishReason.LENGTH);
        assertThat(joined(heard, "says ")).isEqualTo("aba");
    }

    @Test
    void streamedCallsArriveInPiecesAndWhole() {
        Transcript heard = new Transcript();
        streaming("agent")
                .returnThinking(true)
                .build()
                .chat(hi().toolSpecifications(Desk.TOOLS).build(), heard);

        assertThat(heard.outcome.join().aiMessage().toolExecutionRequests())
                .isEqualTo(heard.completeCalls)
                .map(ToolExecutionRequest::id)
                .containsExactlyElementsOf(heard.partialCallIds);
        assertThat(joined(heard, "thinks ")).isEqualTo("Hm, tools.");
        assertThat(joined(heard, "says ")).isEqualTo("Let me see.");
        assertThat(joined(heard, "writes 0 add ")).isEqualTo("{'a': 40, 'b': 2}");
        assertThat(heard.events)
                .containsSubsequence("calls 0 add {'a': 40, 'b': 2}", "calls 1 now {}", "ends TOOL_EXECUTION");
    }

    /** A server may send several tokens as one piece. */
    private static String joined(Transcript heard, String kind) {
        return String.join(
                "",
                heard.events.stream()
                        .filter(event -> event.startsWith(kind))
                        .map(event -> event.substring(kind.length()))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServiceRunsTheToolsAndReturnsTheirResults(boolean strict) {
        StreamingChatModel streaming = streaming("agent")
                .strictTools(strict)
                .returnThinking(true)
                .sendThinking(true)
                .build();
        Assistant assistant = AiServices.builder(Assistant.class)
                .chatModel(chat("agent").strictTools(strict).build())
                .streamingChatModel(streaming)
                .tools(new Desk())
                .build();
        CompletableFuture<ChatResponse> streamed = new CompletableFuture<>();

        assistant.stream("Hi")
                .onCompleteResponse(streamed::complete)
                .onError(streamed::completeExceptionally)
                .start();

        assertThat(streamed.join().aiMessage().text()).isEqualTo(Scripts.AGENT_ANSWER);
        assertThat(assistant.ask("Hi")).isEqualTo(Scripts.AGENT_ANSWER);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSchemaHoldsTheAnswer(boolean strict) {
        assertThat(extractor("tree", strict).tree("Hi"))
                .isEqualTo(new Tree("root", List.of(new Tree("leaf", List.of()))));
        assertThatThrownBy(() -> extractor("endless", strict).tree("Hi")).hasMessageContaining("Failed to parse \"{");
    }

    private static Assistant extractor(String name, boolean strict) {
        return AiServices.create(
                Assistant.class,
                chat(name)
                        .supportedCapabilities(Capability.RESPONSE_FORMAT_JSON_SCHEMA)
                        .strictJsonSchema(strict)
                        .maxTokens(2)
                        .build());
    }

    @Test
    void vectorsMatchTheReference() throws IOException {
        EmbeddingModel model = OpenAiEmbeddingModel.builder()
                .baseUrl(server.baseUrl())
                .timeout(PATIENCE)
                .modelName("embedder")
                .build();

        assertThat(model.embedAll(References.TEXTS.subList(0, 6)).content())
                .zipSatisfy(
                        References.vectors().subList(0, 6),
                        (actual, expected) -> assertThat(actual.vector()).containsExactly(expected, within(1e-3f)));
    }

    @Test
    void refusalsHaveTheirKindAndTheirCause() {
        assertThatThrownBy(() -> chat("endless").build().chat("x ".repeat(65_536)))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("context_length_exceeded");
        assertThatThrownBy(() -> chat("zed").build().chat("Hi")).isInstanceOf(ModelNotFoundException.class);
    }
}
