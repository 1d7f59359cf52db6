package dev.lungo.springai;

import static java.util.Objects.requireNonNullElse;

import dev.lungo.Message;
import dev.lungo.ToolCall;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.MediaContent;

/** A prompt's messages as Lungo takes them. */
final class Messages {
    private Messages() {}

    static List<Message> of(Prompt prompt) {
        return prompt.getInstructions().stream().flatMap(Messages::turns).toList();
    }

    private static Stream<Message> turns(org.springframework.ai.chat.messages.Message message) {
        if (message instanceof MediaContent content && !content.getMedia().isEmpty()) {
            throw new IllegalArgumentException("Lungo reads only text, but a message has media of the type %s."
                    .formatted(content.getMedia().getFirst().getMimeType()));
        }
        String text = requireNonNullElse(message.getText(), "");
        return switch (message) {
            case AssistantMessage assistant -> Stream.of(assistant(text, assistant));
            case ToolResponseMessage tools ->
                tools.getResponses().stream()
                        .map(result -> Message.toolResult(
                                callId(result.id(), result.name()), requireNonNullElse(result.responseData(), "")));
            default -> Stream.of(Message.of(message.getMessageType().getValue(), text));
        };
    }

    private static Message assistant(String text, AssistantMessage message) {
        List<ToolCall> calls =
                message.getToolCalls().stream().map(Messages::call).toList();
        Message turn = Message.assistant(text, calls);
        return message.getMetadata().get(Responses.REASONING) instanceof String reasoning
                ? turn.withReasoning(reasoning)
                : turn;
    }

    private static ToolCall call(AssistantMessage.ToolCall call) {
        if (call.name() == null) {
            throw new IllegalArgumentException("A tool call in the chat has no name.");
        }
        String arguments = requireNonNullElse(call.arguments(), "");
        return ToolCall.of(callId(call.id(), call.name()), call.name(), arguments.isBlank() ? "{}" : arguments);
    }

    /** A chat that began with another provider may have no ids. Then the tool's name ties a result to its call. */
    private static String callId(@Nullable String id, @Nullable String toolName) {
        if (id != null && !id.isEmpty()) {
            return id;
        } else if (toolName != null) {
            return toolName;
        }
        throw new IllegalArgumentException("A tool's result has neither its call's id nor its tool's name.");
    }
}
