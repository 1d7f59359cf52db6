package dev.lungo.text.reply;

import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes tools, calls and results in ordinary messages, for a template that has no place for them. */
final class GenericTools {
    private GenericTools() {}

    /** @param role of the leading message that gets the description */
    static Chat describe(Chat chat, Wishes wishes, String role) {
        List<Map<String, @Nullable Object>> messages = new ArrayList<>();
        List<String> results = new ArrayList<>();
        for (Map<String, @Nullable Object> message : chat.messages()) {
            if (ToolHistory.isResult(message)) {
                results.add("<tool_response>\n" + text(message) + "\n</tool_response>");
                continue;
            }
            boolean joinsResults = !results.isEmpty() && "user".equals(message.get("role"));
            if (joinsResults) {
                results.add(text(message));
            }
            flush(results, messages);
            if (!joinsResults) {
                messages.add(withCallsAsText(message));
            }
        }
        flush(results, messages);
        if (wishes.mayCall() && chat.tools() != null) {
            String description = description(chat.tools(), wishes);
            if (role.equals(messages.getFirst().get("role"))) {
                messages.set(0, message(role, text(messages.getFirst()) + "\n\n" + description));
            } else {
                messages.addFirst(message(role, description));
            }
        }
        return new Chat(messages, null, chat.arguments(), chat.addGenerationPrompt());
    }

    private static String description(List<Object> tools, Wishes wishes) {
        String listed = tools.stream()
                .map(tool -> Json.write(tool instanceof Map<?, ?> fields ? fields.get("function") : tool))
                .collect(Collectors.joining("\n"));
        return """
                You can use these tools, each given with the JSON schema of its arguments:
                %s

                To use one, write:
                <tool_call>
                {"name": "the tool's name", "arguments": {its arguments}}
                </tool_call>
                Its result comes back between <tool_response> tags. %s""".formatted(
                        listed,
                        wishes.calls() == Wishes.Calls.REQUIRED
                                ? "Use a tool now."
                                : "If no tool is needed, answer in plain words.");
    }

    /** Results share one turn, since many templates want the roles to alternate. */
    private static void flush(List<String> results, List<Map<String, @Nullable Object>> messages) {
        if (!results.isEmpty()) {
            messages.add(message("user", String.join("\n", results)));
            results.clear();
        }
    }

    private static Map<String, @Nullable Object> withCallsAsText(Map<String, @Nullable Object> original) {
        Map<String, @Nullable Object> message = new LinkedHashMap<>(original);
        message.remove("tool_calls");
        if (!ToolHistory.calls(original).isEmpty()) {
            StringBuilder text = new StringBuilder(text(original));
            for (Object call : ToolHistory.calls(original)) {
                text.append(text.isEmpty() ? "" : "\n")
                        .append("<tool_call>\n")
                        .append(Json.write(ToolHistory.function(call)))
                        .append("\n</tool_call>");
            }
            message.put("content", text.toString());
        }
        return message;
    }

    private static String text(Map<String, @Nullable Object> message) {
        Object content = message.get("content");
        return content == null ? "" : content instanceof String text ? text : Json.write(content);
    }

    private static Map<String, @Nullable Object> message(String role, String content) {
        Map<String, @Nullable Object> message = new LinkedHashMap<>();
        message.put("role", role);
        message.put("content", content);
        return message;
    }
}
