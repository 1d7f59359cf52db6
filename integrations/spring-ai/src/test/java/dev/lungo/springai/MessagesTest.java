package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.Message;
import dev.lungo.ToolCall;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.prompt.Prompt;

class MessagesTest {
    @Test
    void everyRoleKeepsItsParts() {
        Prompt prompt = new Prompt(
                new SystemMessage("Be brief."),
                new UserMessage("When?"),
                AssistantMessage.builder()
                        .properties(Map.of("reasoningContent", "Ask."))
                        .toolCalls(List.of(new AssistantMessage.ToolCall("1", "function", "now", "{}")))
                        .build(),
                ToolResponseMessage.builder()
                        .responses(List.of(new ToolResponse("1", "now", "noon"), new ToolResponse("2", "now", null)))
                        .build());

        assertThat(Messages.of(prompt))
                .containsExactly(
                        Message.system("Be brief."),
                        Message.user("When?"),
                        Message.assistant("", List.of(ToolCall.of("1", "now", "{}")))
                                .withReasoning("Ask."),
                        Message.toolResult("1", "noon"),
                        Message.toolResult("2", ""));
    }

    @Test
    void anotherProvidersCallsNeedNoIdsAndNoArguments() {
        Prompt prompt = new Prompt(
                AssistantMessage.builder()
                        .toolCalls(List.of(new AssistantMessage.ToolCall(null, "function", "now", null)))
                        .build(),
                ToolResponseMessage.builder()
                        .responses(List.of(new ToolResponse("", "now", "noon")))
                        .build());

        assertThat(Messages.of(prompt))
                .containsExactly(
                        Message.assistant("", List.of(ToolCall.of("now", "now", "{}"))),
                        Message.toolResult("now", "noon"));
    }
}
