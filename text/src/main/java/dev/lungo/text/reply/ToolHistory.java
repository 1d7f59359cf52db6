package dev.lungo.text.reply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Puts earlier calls and results, as clients send them, into the form that templates read. */
final class ToolHistory {
    private static final int MISTRAL_ID_LENGTH = 9;

    private ToolHistory() {}

    static boolean isIn(Chat chat) {
        for (Map<String, @Nullable Object> message : chat.messages()) {
            if (isResult(message) || !calls(message).isEmpty()) {
                return true;
            }
        }
        return chat.tools() != null;
    }

    static boolean isResult(Map<String, @Nullable Object> message) {
        return "tool".equals(message.get("role"));
    }

    static List<?> calls(Map<String, @Nullable Object> message) {
        return message.get("tool_calls") instanceof List<?> calls ? calls : List.of();
    }

    /** A call's name and arguments. Those come as JSON text, which templates would quote a second time. */
    static Map<String, @Nullable Object> function(@Nullable Object call) {
        if (!(call instanceof Map<?, ?> fields
                && fields.get("function") instanceof Map<?, ?> function
                && function.get("name") instanceof String name)) {
            throw new IllegalArgumentException("Each of a message's tool_calls needs a function with a name.");
        }
        Object arguments = Objects.requireNonNullElse(function.get("arguments"), "");
        if (arguments instanceof String text) {
            try {
                arguments = text.isBlank() ? Map.of() : Json.parse(text.getBytes(UTF_8), "arguments");
            } catch (IllegalArgumentException cutOff) {
                // A reply that ran out of tokens is still part of the chat.
            }
        }
        Map<String, @Nullable Object> parsed = new LinkedHashMap<>();
        parsed.put("name", name);
        parsed.put("arguments", arguments);
        return parsed;
    }

    static Chat forTemplate(Chat chat, ToolSyntax syntax) {
        List<Map<String, @Nullable Object>> messages = new ArrayList<>();
        Map<Object, @Nullable Object> names = new HashMap<>();
        for (Map<String, @Nullable Object> original : chat.messages()) {
            Map<String, @Nullable Object> message = new LinkedHashMap<>(original);
            // Templates ask whether the field is there, not whether it is empty.
            message.remove("tool_calls");
            List<Object> calls = new ArrayList<>();
            for (Object call : calls(original)) {
                Map<String, @Nullable Object> function = function(call);
                String id = id(((Map<?, ?>) requireNonNull(call)).get("id"), syntax);
                names.put(id, function.get("name"));
                Map<String, Object> prepared = new LinkedHashMap<>();
                prepared.put("id", id);
                prepared.put("type", "function");
                prepared.put("function", function);
                calls.add(prepared);
            }
            if (!calls.isEmpty()) {
                message.putIfAbsent("content", "");
                message.put("tool_calls", calls);
            } else if (isResult(message)) {
                String id = id(message.get("tool_call_id"), syntax);
                message.put("tool_call_id", id);
                message.putIfAbsent("name", names.get(id));
            }
            messages.add(message);
        }
        return new Chat(messages, chat.tools(), chat.arguments(), chat.addGenerationPrompt());
    }

    /** Mistral's templates refuse any id but nine letters and digits. */
    private static String id(@Nullable Object given, ToolSyntax syntax) {
        String id = String.valueOf(Objects.requireNonNullElse(given, ""));
        boolean strict = syntax == ToolSyntax.LISTED || syntax == ToolSyntax.MARKED;
        return !strict || id.matches("[a-zA-Z0-9]{" + MISTRAL_ID_LENGTH + "}")
                ? id
                : "c" + HexFormat.of().toHexDigits(id.hashCode());
    }
}
