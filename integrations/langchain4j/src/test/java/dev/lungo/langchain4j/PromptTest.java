package dev.lungo.langchain4j;

import static dev.lungo.langchain4j.Scripts.quoted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.image.Image;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.AudioContent;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.CustomMessage;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.PdfFileContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.message.VideoContent;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.json.JsonBooleanSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.lungo.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a model's template is given. */
class PromptTest {
    private static Model model;
    private static ChatModel chat;

    @BeforeAll
    static void load(@TempDir Path folder) throws IOException {
        model = Scripts.load(Scripts.echoing(folder));
        chat = LungoChatModel.builder(model).build();
    }

    @AfterAll
    static void close() {
        model.close();
    }

    private static AbstractStringAssert<?> assertEcho(ChatRequest.Builder request) {
        return assertThatThrownBy(() -> chat.chat(request.build()))
                .isInstanceOf(InvalidRequestException.class)
                .message();
    }

    @Test
    void everyKindOfTurnKeepsItsParts() {
        ToolExecutionRequest call = ToolExecutionRequest.builder()
                .id("c1")
                .name("add")
                .arguments("{\"a\": 1}")
                .build();
        ChatRequest.Builder request = ChatRequest.builder()
                .messages(
                        SystemMessage.from("Be brief."),
                        UserMessage.from(TextContent.from("One."), TextContent.from("Two.")),
                        AiMessage.builder()
                                .text("Wait.")
                                .thinking("Hm.")
                                .toolExecutionRequests(List.of(call))
                                .build(),
                        ToolExecutionResultMessage.from(call, "echo"));

        assertEcho(request)
                .containsSubsequence(
                        quoted("{'role': 'system', 'content': 'Be brief.'}"),
                        quoted("{'role': 'user', 'content': 'One.\\nTwo.'}"),
                        quoted("'role': 'assistant', 'content': 'Wait.', 'reasoning_content': 'Hm.'"),
                        quoted("'id': 'c1'"),
                        quoted("{'name': 'add', 'arguments': {'a': 1}}"),
                        quoted("{'role': 'tool', 'content': 'echo', 'tool_call_id': 'c1'"));
    }

    @Test
    void aCallWithoutIdOrArgumentsIsTiedToItsResultByName() {
        ToolExecutionRequest call = ToolExecutionRequest.builder().name("now").build();
        ChatRequest.Builder request = ChatRequest.builder()
                .messages(UserMessage.from("Hi"), AiMessage.from(call), ToolExecutionResultMessage.from(call, "echo"));

        assertEcho(request)
                .containsSubsequence(quoted("'id': 'now'"), quoted("'arguments': {}"), quoted("'tool_call_id': 'now'"));
    }

    @Test
    void toolsKeepTheirDescriptions() {
        assertEcho(ChatRequest.builder().messages(UserMessage.from("echo")).toolSpecifications(Desk.TOOLS))
                .contains(
                        quoted("{'name': 'add', 'description': 'Adds two numbers.', 'parameters': {'type': 'object', "
                                + "'properties': {'a': {'type': 'integer', 'description': 'The first.'}, "
                                + "'b': {'type': 'integer'}}, 'required': ['a', 'b']}}"),
                        quoted(
                                "{'name': 'now', 'description': '', 'parameters': {'type': 'object', 'properties': {}}}"));
    }

    @Test
    void theModelIsShownTheSchemaOfItsAnswer() {
        JsonSchema schema = JsonSchema.builder()
                .name("Verdict")
                .rootElement(
                        JsonBooleanSchema.builder().description("Is it so?").build())
                .build();
        ChatRequestParameters format =
                ChatRequestParameters.builder().responseFormat(schema).build();

        assertEcho(ChatRequest.builder()
                        .messages(UserMessage.from("First."), AiMessage.from("Yes."), UserMessage.from("echo"))
                        .parameters(format))
                .containsSubsequence(quoted("'First.'"), "echo\\n\\nAnswer in JSON", "boolean", "Is it so?");
    }

    static Stream<Arguments> unreadable() {
        ImageContent image = ImageContent.from("AAAA", "image/png");
        List<Image> drawn = List.of(image.image());
        return Stream.of(
                Arguments.of(UserMessage.from(TextContent.from("Look."), image), "IMAGE"),
                Arguments.of(UserMessage.from(AudioContent.from("AAAA", "audio/wav")), "AUDIO"),
                Arguments.of(UserMessage.from(VideoContent.from("AAAA", "video/mp4")), "VIDEO"),
                Arguments.of(UserMessage.from(PdfFileContent.from("AAAA", "application/pdf")), "PDF"),
                Arguments.of(
                        ToolExecutionResultMessage.builder()
                                .id("c1")
                                .contents(image)
                                .build(),
                        "IMAGE"),
                Arguments.of(
                        AiMessage.builder()
                                .attributes(Map.of(AiMessage.GENERATED_IMAGES_KEY, drawn))
                                .build(),
                        "images"),
                Arguments.of(UserMessage.from("Ada", "Hi"), "'Ada'"),
                Arguments.of(CustomMessage.from(Map.of("role", "critic")), "CUSTOM"));
    }

    @ParameterizedTest
    @MethodSource("unreadable")
    void whatIsNotPlainTextIsRefused(ChatMessage message, String cause) {
        assertThatThrownBy(() -> chat.chat(message))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining(cause);
        assertThat(chat.chat("Hi")).isEqualTo("Fine.");
    }
}
