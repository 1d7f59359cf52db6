package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.Usage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;

/** What a ChatClient does with the {@link Script}, whether the model is in this process or behind the server. */
abstract class ChatClientContract {
    /** The template's three markers, and a token for each other byte. */
    static final int HI_TOKENS = 3 + "user\nHi\nassistant\n".length();

    abstract ChatModel chatModel();

    private ChatClient client() {
        return ChatClient.create(chatModel());
    }

    @Test
    void aCallGivesTextUsageAndFinishReason() {
        ChatResponse response = client().prompt("Hi").call().chatResponse();

        assertThat(response.getResult().getOutput().getText()).isEqualTo(Script.GREETING);
        assertThat(response.getResult().getMetadata().getFinishReason()).isEqualTo("STOP");
        assertThat(response.getMetadata().getModel()).isEqualTo("script");
        assertGreetingUsage(response);
    }

    @Test
    void aStreamGivesEachPiece() {
        assertThat(client().prompt("Hi").stream().content().toIterable()).containsExactly("Hello", " there", ".");
    }

    @Test
    void aStreamEndsWithItsUsage() {
        assertGreetingUsage(client().prompt("Hi").stream().chatResponse().blockLast());
    }

    @Test
    void maxTokensCutsTheReplyOff() {
        ChatResponse response = client().prompt("Hi")
                .options(ChatOptions.builder().maxTokens(2))
                .call()
                .chatResponse();

        assertThat(response.getResult().getOutput().getText()).isEqualTo("Hello there");
        assertThat(response.getResult().getMetadata().getFinishReason()).isEqualTo("LENGTH");
    }

    @Test
    void aStopSequenceEndsTheReply() {
        var options = ChatOptions.builder().stopSequences(List.of(" the"));

        assertThat(client().prompt("Hi").options(options).call().content()).isEqualTo("Hello");
    }

    @Test
    void toolsRunAndTheModelReadsTheirResults() {
        Script.Weather tools = new Script.Weather();

        assertThat(client().prompt(Script.WEATHER_QUESTION).tools(tools).call().content())
                .isEqualTo(Script.REPORT);
        assertThat(tools.asked).containsExactly("Oslo", "Rome");
    }

    @Test
    void streamedToolsRunOnceEach() {
        Script.Weather tools = new Script.Weather();

        assertThat(client().prompt(Script.WEATHER_QUESTION).tools(tools).stream()
                        .content()
                        .toIterable())
                .containsExactly("Oslo is mild,", " Rome is hot.");
        assertThat(tools.asked).containsExactly("Oslo", "Rome");
    }

    @Test
    void nativeStructuredOutputHoldsTheReplyToTheRecord() {
        Script.Sky sky = client().prompt(Script.RIDDLE)
                .call()
                .entity(Script.Sky.class, spec -> spec.useProviderStructuredOutput());

        assertThat(sky).isEqualTo(new Script.Sky(Script.Colour.BLUE));
    }

    @Test
    void reasoningIsApartFromTheText() {
        AssistantMessage message =
                client().prompt(Script.RIDDLE).call().chatResponse().getResult().getOutput();

        assertThat(message.getText()).isEqualTo("A clock.");
        assertThat(message.getMetadata()).containsEntry("reasoningContent", "Hm, easy.");
    }

    @Test
    void memoryBringsBackAStreamedTurn() {
        ChatClient remembering = ChatClient.builder(chatModel())
                .defaultAdvisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, "ada")
                        .advisors(MessageChatMemoryAdvisor.builder(
                                        MessageWindowChatMemory.builder().build())
                                .build()))
                .build();
        remembering.prompt("I am Ada.").stream().content().blockLast();

        assertThat(remembering.prompt("Who am I?").call().content()).isEqualTo("You are Ada.");
    }

    private static void assertGreetingUsage(ChatResponse response) {
        assertThat(response.getMetadata().getUsage())
                .extracting(Usage::getPromptTokens, Usage::getCompletionTokens, Usage::getTotalTokens)
                .containsExactly(HI_TOKENS, 3, HI_TOKENS + 3);
    }
}
