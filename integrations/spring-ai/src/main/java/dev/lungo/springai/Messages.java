package dev.lungo.springai;

import static java.util.Objects.requireNonNullElse;

import dev.lungo.Message;
import dev.lungo.ToolCall;
import java.util.List;
import java.util.stream.Stream;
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
                        .map(result -> Message.toolResult(result.id(), requireNonNullElse(result.responseData(), "")));
            default -> Stream.of(Message.of(message.getMessageType().getValue(), text));
        };
    }

    private static Message assistant(String text, AssistantMessage message) {
        List<ToolCall> calls = message.getToolCalls().stream()
                .map(call -> ToolCall.of(call.id(), call.name(), call.arguments()))
                .toList();
        Message turn = Message.assistant(text, calls);
        return message.getMetadata().get(Responses.REASONING) instanceof String reasoning
                ? turn.withReasoning(reasoning)
                : turn;
    }
}
