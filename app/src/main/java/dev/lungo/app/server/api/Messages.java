package dev.lungo.app.server.api;

import dev.lungo.tooling.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a chat's messages into what templates expect. Clients send our replies back with members of their own, which ask
 * for nothing, so here an unknown member is dropped.
 */
final class Messages {
    private static final List<String> ROLES = List.of("system", "developer", "user", "assistant", "tool");

    private Messages() {}

    static List<Map<String, @Nullable Object>> read(Value messages) {
        if (messages.list().isEmpty()) {
            throw messages.invalid("must not be empty");
        }
        return messages.list().stream()
                .map(message -> message(message.fields()).members())
                .toList();
    }

    private static JsonObject message(Fields message) {
        String role = message.require("role").string();
        if (!ROLES.contains(role)) {
            throw message.require("role").invalid("must be one of " + String.join(", ", ROLES));
        }
        for (String name : List.of("audio", "function_call")) {
            message.get(name).ifPresent(value -> {
                throw value.unsupported("is not supported");
            });
        }
        String content = role.equals("assistant")
                ? message.either("content", "refusal").map(Messages::text).orElse("")
                : text(message.require("content"));
        JsonObject turn = new JsonObject().put("role", role).put("content", content);
        for (String name : List.of("name", "tool_call_id")) {
            message.get(name).ifPresent(value -> turn.put(name, value.string()));
        }
        message.either("reasoning_content", "reasoning")
                .ifPresent(value -> turn.put("reasoning_content", value.string()));
        List<Value> calls = message.get("tool_calls").map(Value::list).orElse(List.of());
        if (!calls.isEmpty()) {
            turn.put(
                    "tool_calls",
                    calls.stream().map(call -> call(call.fields())).toList());
        }
        return turn;
    }

    private static String text(Value content) {
        if (content.json() instanceof String text) {
            return text;
        } else if (!(content.json() instanceof List)) {
            throw content.invalid("must be a string, or a list of parts");
        }
        return content.list().stream().map(part -> part(part.fields())).collect(Collectors.joining());
    }

    private static String part(Fields part) {
        Value type = part.require("type");
        if (!type.string().equals("text") && !type.string().equals("refusal")) {
            throw type.unsupported("must be text: this server reads no images, sound or files");
        }
        return part.require(type.string()).string();
    }

    private static JsonObject call(Fields call) {
        Fields function = Tools.function(call);
        Object arguments = function.get("arguments")
                .<Object>map(value -> value.json() instanceof Map ? value.map() : value.string())
                .orElse("{}");
        return new JsonObject()
                .put("id", call.get("id").map(Value::string).orElse(""))
                .put(
                        "function",
                        new JsonObject()
                                .put("name", function.require("name").string())
                                .put("arguments", arguments));
    }
}
