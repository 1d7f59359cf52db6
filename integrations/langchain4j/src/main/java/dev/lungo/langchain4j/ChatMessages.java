package dev.lungo.langchain4j;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.lungo.Message;
import dev.lungo.ToolCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** LangChain4j's messages as Lungo's. */
final class ChatMessages {
    private ChatMessages() {}

    static Message of(ChatMessage message) {
        return switch (message) {
            case SystemMessage system -> Message.system(system.text());
            case UserMessage user -> user(user);
            case AiMessage assistant -> assistant(assistant);
            case ToolExecutionResultMessage result ->
                Message.toolResult(callId(result.id(), result.toolName()), text(result.contents()));
            default ->
                throw new UnsupportedFeatureException(
                        "Lungo reads system, user, AI and tool messages, but not a message of type %s."
                                .formatted(message.type()));
        };
    }

    private static Message user(UserMessage message) {
        if (message.name() != null) {
            throw new UnsupportedFeatureException(
                    "Lungo's messages have no place for a user's name. Put '%s' in the text."
                            .formatted(message.name()));
        }
        return Message.user(text(message.contents()));
    }

    private static Message assistant(AiMessage message) {
        if (!message.images().isEmpty() || !message.audios().isEmpty()) {
            throw new UnsupportedFeatureException("Lungo reads only text, but an AI message has images or audio.");
        }
        List<ToolCall> calls =
                message.toolExecutionRequests().stream().map(ChatMessages::call).toList();
        return Message.assistant(requireNonNullElse(message.text(), ""), calls)
                .withReasoning(requireNonNullElse(message.thinking(), ""));
    }

    private static ToolCall call(ToolExecutionRequest request) {
        if (request.name() == null) {
            throw new IllegalArgumentException("A tool execution request in the chat has no name.");
        }
        String arguments = requireNonNullElse(request.arguments(), "");
        return ToolCall.of(
                callId(request.id(), request.name()), request.name(), arguments.isBlank() ? "{}" : arguments);
    }

    /** A chat that began with another provider may have no ids. Then the tool's name ties a result to its call. */
    private static String callId(@Nullable String id, @Nullable String toolName) {
        if (id != null) {
            return id;
        } else if (toolName != null) {
            return toolName;
        }
        throw new IllegalArgumentException("A tool's result has neither its call's id nor its tool's name.");
    }

    private static String text(List<Content> contents) {
        return contents.stream().map(ChatMessages::text).collect(joining("\n"));
    }

    private static String text(Content content) {
        if (content instanceof TextContent part) {
            return part.text();
        }
        throw new UnsupportedFeatureException(
                "Lungo reads only text, but a message has content of type %s.".formatted(content.type()));
    }
}
