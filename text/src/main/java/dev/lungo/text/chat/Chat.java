package dev.lungo.text.chat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a chat template renders. Values are plain: maps, lists, strings, numbers, booleans and null.
 *
 * @param tools JSON schemas of functions; null and an empty list differ for some templates
 * @param arguments further variables for the template, known elsewhere as {@code chat_template_kwargs}
 * @param addGenerationPrompt whether to end with the opening of the assistant's turn
 */
public record Chat(
        List<Map<String, @Nullable Object>> messages,
        @Nullable List<Object> tools,
        Map<String, @Nullable Object> arguments,
        boolean addGenerationPrompt) {

    private static final List<String> RESERVED =
            List.of("messages", "tools", "add_generation_prompt", "continue_final_message", "chat_template");

    /** @throws IllegalArgumentException if there is no message, one has no role, or an argument has a reserved name */
    public Chat {
        if (messages.isEmpty()) {
            throw new IllegalArgumentException("A chat needs at least one message, but \"messages\" is empty.");
        }
        List<Map<String, @Nullable Object>> copies = new ArrayList<>(messages.size());
        for (Map<String, @Nullable Object> message : messages) {
            if (!(message.get("role") instanceof String)) {
                throw wrongType(
                        "messages[" + copies.size() + "].role", "a string such as \"user\"", message.get("role"));
            }
            copies.add(frozen(message));
        }
        for (String name : RESERVED) {
            if (arguments.containsKey(name)) {
                throw new IllegalArgumentException(
                        "\"" + name + "\" cannot be set through chat_template_kwargs. Remove it from there.");
            }
        }
        messages = Collections.unmodifiableList(copies);
        tools = tools == null ? null : List.copyOf(tools);
        arguments = frozen(arguments);
    }

    /**
     * Reads {@code {"messages", "tools", "chat_template_kwargs"}}, with the generation prompt on. Other fields are
     * ignored, so that the body of a chat request will do.
     *
     * @param json as {@link dev.lungo.text.Json} gives it
     * @throws IllegalArgumentException naming the field that is wrong
     */
    public static Chat fromJson(@Nullable Object json) {
        if (!(json instanceof Map<?, ?> fields)) {
            throw wrongType("A chat", "an object with \"messages\"", json);
        }
        List<Map<String, @Nullable Object>> messages = objects("messages", fields.get("messages"));
        for (int i = 0; i < messages.size(); i++) {
            checkMessage("messages[" + i + "]", messages.get(i));
        }
        Object tools = fields.get("tools");
        Object arguments = fields.get("chat_template_kwargs");
        return new Chat(
                messages,
                tools == null ? null : new ArrayList<Object>(objects("tools", tools)),
                arguments == null ? new LinkedHashMap<>() : object("chat_template_kwargs", arguments),
                true);
    }

    private static void checkMessage(String path, Map<String, @Nullable Object> message) {
        Object content = message.get("content");
        // Templates read a tool's result as any JSON value.
        if (content instanceof Number || content instanceof Boolean) {
            if ("user".equals(message.get("role")) || Instructions.isInstruction(message)) {
                throw wrongType(path + ".content", "a string or a list of parts", content);
            }
        }
        Object calls = message.get("tool_calls");
        if (calls != null) {
            objects(path + ".tool_calls", calls);
        }
    }

    private static List<Map<String, @Nullable Object>> objects(String path, @Nullable Object json) {
        if (!(json instanceof List<?> items)) {
            throw wrongType(path, "a list of objects", json);
        }
        List<Map<String, @Nullable Object>> objects = new ArrayList<>(items.size());
        for (Object item : items) {
            objects.add(object(path + "[" + objects.size() + "]", item));
        }
        return objects;
    }

    private static Map<String, @Nullable Object> object(String path, @Nullable Object json) {
        if (!(json instanceof Map<?, ?> members)) {
            throw wrongType(path, "an object", json);
        }
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (Map.Entry<?, ?> member : members.entrySet()) {
            object.put(String.valueOf(member.getKey()), member.getValue());
        }
        return object;
    }

    private static Map<String, @Nullable Object> frozen(Map<String, @Nullable Object> map) {
        return Collections.unmodifiableMap(new LinkedHashMap<>(map));
    }

    private static IllegalArgumentException wrongType(String path, String wanted, @Nullable Object found) {
        String kind = switch (found) {
            case null -> "missing or null";
            case String _ -> "a string";
            case Number _ -> "a number";
            case Boolean _ -> "a boolean";
            case List<?> _ -> "a list";
            default -> "an object";
        };
        return new IllegalArgumentException(path + " must be " + wanted + ", but is " + kind + ".");
    }

    Chat withMessages(List<Map<String, @Nullable Object>> others) {
        return new Chat(others, tools, arguments, addGenerationPrompt);
    }
}
