package dev.lungo.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.Message;
import dev.lungo.Tool;
import dev.lungo.ToolCall;
import dev.lungo.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Messages and tools as templates read them. Members keep their order, because some templates print them. */
public final class ChatJson {
    private ChatJson() {}

    public static List<Map<String, Object>> messages(List<Message> messages) {
        return messages.stream().map(ChatJson::message).toList();
    }

    static Map<String, Object> tool(Tool tool) {
        Map<String, Object> function = pair("name", tool.name(), "description", tool.description());
        function.put("parameters", parameters(tool));
        return pair("type", "function", "function", function);
    }

    static Object parameters(Tool tool) {
        return requireNonNull(Json.parse(tool.parameters().getBytes(UTF_8), tool.name()));
    }

    private static Map<String, Object> message(Message message) {
        Map<String, Object> turn = pair("role", message.role(), "content", message.text());
        message.toolCallId().ifPresent(id -> turn.put("tool_call_id", id));
        if (!message.reasoning().isEmpty()) {
            turn.put("reasoning_content", message.reasoning());
        }
        if (!message.toolCalls().isEmpty()) {
            turn.put(
                    "tool_calls",
                    message.toolCalls().stream().map(ChatJson::call).toList());
        }
        return turn;
    }

    private static Map<String, Object> call(ToolCall call) {
        return pair("id", call.id(), "function", pair("name", call.name(), "arguments", call.arguments()));
    }

    private static Map<String, Object> pair(String name, Object value, String secondName, Object secondValue) {
        Map<String, Object> members = new LinkedHashMap<>();
        members.put(name, value);
        members.put(secondName, secondValue);
        return members;
    }
}
