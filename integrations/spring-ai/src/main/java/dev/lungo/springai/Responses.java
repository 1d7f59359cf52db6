package dev.lungo.springai;

import dev.lungo.FinishReason;
import dev.lungo.LungoException;
import dev.lungo.Reply;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;

/** One reply, whole or in pieces, as Spring AI's responses. */
final class Responses {
    /** The key that Spring AI's OpenAI model uses, so a history can move between the two. */
    static final String REASONING = "reasoningContent";
    /** Apart from the whole, because Spring AI's aggregator keeps only the last value of a key. */
    private static final String REASONING_PIECE = "reasoningPiece";

    private final String id = UUID.randomUUID().toString();
    private final String modelName;

    Responses(String modelName) {
        this.modelName = modelName;
    }

    ChatResponse whole(Reply reply) {
        return ending(reply, reply.text());
    }

    ChatResponse textPiece(String piece) {
        return piece(piece, ChatGenerationMetadata.NULL);
    }

    ChatResponse reasoningPiece(String piece) {
        return piece(
                "",
                ChatGenerationMetadata.builder()
                        .metadata(REASONING_PIECE, piece)
                        .build());
    }

    /** Tool calls come only here, and whole: Spring AI would run each piece of one as a call. */
    ChatResponse lastPiece(Reply reply) {
        return ending(reply, "");
    }

    private ChatResponse piece(String text, ChatGenerationMetadata about) {
        return new ChatResponse(
                List.of(new Generation(new AssistantMessage(text), about)),
                metadata().build());
    }

    private ChatResponse ending(Reply reply, String text) {
        // ChatClient's content() would give half a reply as if it were whole.
        if (reply.finishReason() == FinishReason.TIMEOUT) {
            throw new LungoException(
                    "The timeout passed after %,d tokens of the reply.".formatted(reply.tokens().length),
                    new TimeoutException());
        }
        AssistantMessage message = AssistantMessage.builder()
                .content(text)
                .properties(reply.reasoning().isEmpty() ? Map.of() : Map.of(REASONING, reply.reasoning()))
                .toolCalls(reply.toolCalls().stream()
                        .map(call ->
                                new AssistantMessage.ToolCall(call.id(), "function", call.name(), call.arguments()))
                        .toList())
                .build();
        ChatGenerationMetadata about = ChatGenerationMetadata.builder()
                .finishReason(reply.finishReason().name())
                .build();
        int read = reply.promptTokens().length;
        int written = reply.tokens().length;
        DefaultUsage usage = new DefaultUsage(read, written, read + written, null, (long) reply.cachedTokens(), null);
        return new ChatResponse(
                List.of(new Generation(message, about)), metadata().usage(usage).build());
    }

    private ChatResponseMetadata.Builder metadata() {
        return ChatResponseMetadata.builder().id(id).model(modelName);
    }
}
