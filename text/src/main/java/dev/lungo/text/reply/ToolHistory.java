package dev.lungo.text.reply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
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
    private static final String REASONING = "reasoning_content";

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
                if (!(syntax instanceof JsonCalls) && !(function.get("arguments") instanceof Map)) {
                    // These templates take arguments apart, which cannot be done to JSON that was cut off.
                    function.put("arguments", Map.of());
                }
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
                if (syntax instanceof GemmaCalls) {
                    // Its template would put the words after the results, and end the model's turn there.
                    moveWordsIntoReasoning(message);
                }
            } else if (isResult(message)) {
                String id = id(message.get("tool_call_id"), syntax);
                message.put("tool_call_id", id);
                message.putIfAbsent("name", names.get(id));
            }
            messages.add(message);
        }
        return new Chat(messages, chat.tools(), chat.arguments(), chat.addGenerationPrompt());
    }

    /**
     * gpt-oss's template writes only a message's first call, takes each result for the latest call's, and refuses words
     * beside reasoning in a call's message.
     */
    static Chat forHarmony(Chat chat) {
        List<Map<String, @Nullable Object>> messages = new ArrayList<>();
        Deque<Map<String, @Nullable Object>> unread =
                new ArrayDeque<>(forTemplate(chat, JsonCalls.TAGGED).messages());
        while (!unread.isEmpty()) {
            Map<String, @Nullable Object> message = new LinkedHashMap<>(unread.removeFirst());
            if (calls(message).isEmpty()) {
                messages.add(message);
                continue;
            }
            moveWordsIntoReasoning(message);
            Map<@Nullable Object, Deque<Map<String, @Nullable Object>>> results = new LinkedHashMap<>();
            while (!unread.isEmpty() && isResult(unread.getFirst())) {
                results.computeIfAbsent(unread.getFirst().get("tool_call_id"), _ -> new ArrayDeque<>())
                        .add(unread.removeFirst());
            }
            for (Object call : calls(message)) {
                Map<String, @Nullable Object> single = new LinkedHashMap<>(message);
                single.put("tool_calls", List.of(requireNonNull(call)));
                messages.add(single);
                message.remove(REASONING);
                Deque<Map<String, @Nullable Object>> own = results.get(((Map<?, ?>) call).get("id"));
                if (own != null && !own.isEmpty()) {
                    messages.add(own.removeFirst());
                }
            }
            results.values().forEach(messages::addAll);
        }
        return new Chat(messages, chat.tools(), chat.arguments(), chat.addGenerationPrompt());
    }

    private static void moveWordsIntoReasoning(Map<String, @Nullable Object> message) {
        if (message.get("content") instanceof String words && !words.isEmpty()) {
            message.put(
                    REASONING,
                    message.get(REASONING) instanceof String thought && !thought.isEmpty()
                            ? thought + "\n\n" + words
                            : words);
            message.put("content", "");
        }
    }

    /** Mistral's templates refuse any id but nine letters and digits. */
    private static String id(@Nullable Object given, ToolSyntax syntax) {
        String id = String.valueOf(Objects.requireNonNullElse(given, ""));
        boolean strict = syntax == JsonCalls.LISTED || syntax == JsonCalls.MARKED;
        return !strict || id.matches("[a-zA-Z0-9]{" + MISTRAL_ID_LENGTH + "}")
                ? id
                : "c" + HexFormat.of().toHexDigits(id.hashCode());
    }
}
