package dev.lungo.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.exception.TimeoutException;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.lungo.Reply;
import dev.lungo.ToolCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lungo's replies as LangChain4j's responses. */
final class ChatResponses {
    private ChatResponses() {}

    /** @throws TimeoutException if the reply's time ran out */
    static ChatResponse of(Reply reply, @Nullable String modelName) {
        List<ToolExecutionRequest> requests =
                reply.toolCalls().stream().map(ChatResponses::request).toList();
        AiMessage message = AiMessage.builder()
                .text(reply.text().isEmpty() && !requests.isEmpty() ? null : reply.text())
                .thinking(reply.reasoning().isEmpty() ? null : reply.reasoning())
                .toolExecutionRequests(requests)
                .build();
        return ChatResponse.builder()
                .aiMessage(message)
                .modelName(modelName)
                .finishReason(finishReason(reply))
                .tokenUsage(new TokenUsage(reply.promptTokens().length, reply.tokens().length))
                .build();
    }

    static ToolExecutionRequest request(ToolCall call) {
        return ToolExecutionRequest.builder()
                .id(call.id())
                .name(call.name())
                .arguments(call.arguments())
                .build();
    }

    private static FinishReason finishReason(Reply reply) {
        return switch (reply.finishReason()) {
            case STOP -> FinishReason.STOP;
            case LENGTH -> FinishReason.LENGTH;
            case TOOL_CALLS -> FinishReason.TOOL_EXECUTION;
            case CANCELLED -> FinishReason.OTHER;
            case TIMEOUT ->
                throw new TimeoutException("The timeout in GenerationOptions passed after %,d tokens of the reply."
                        .formatted(reply.tokens().length));
        };
    }
}
