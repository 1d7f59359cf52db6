package dev.lungo.text.chat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A chat's messages of role {@code system} or {@code developer}, and how to fit them to a template that takes one. */
final class Instructions {
    private static final String SEPARATOR = "\n\n";

    private final Chat chat;
    private final List<Integer> positions = new ArrayList<>();

    Instructions(Chat chat) {
        this.chat = chat;
        for (int i = 0; i < chat.messages().size(); i++) {
            if (isInstruction(chat.messages().get(i))) {
                positions.add(i);
            }
        }
    }

    static boolean isInstruction(Map<String, @Nullable Object> message) {
        return "system".equals(message.get("role")) || "developer".equals(message.get("role"));
    }

    boolean hasDeveloper() {
        for (int position : positions) {
            if ("developer".equals(chat.messages().get(position).get("role"))) {
                return true;
            }
        }
        return false;
    }

    boolean areSeveralOrDeveloper() {
        return positions.size() > 1 || hasDeveloper();
    }

    /** Whether there is nothing to merge: no instruction, or one leading system message. */
    boolean arePlain() {
        return positions.isEmpty() || (!areSeveralOrDeveloper() && positions.get(0) == 0);
    }

    /**
     * The chat with a mark in place of each instruction's text. Looking for the real text would not do: templates
     * trim and rewrite it, and it may also occur elsewhere.
     */
    Chat marked() {
        List<Map<String, @Nullable Object>> messages = new ArrayList<>(chat.messages());
        for (int position : positions) {
            Map<String, @Nullable Object> message = new LinkedHashMap<>(messages.get(position));
            if (hasContent(position)) {
                message.put(
                        "content",
                        message.get("content") instanceof List ? List.of(textPart(mark(position))) : mark(position));
            }
            messages.set(position, message);
        }
        return chat.withMessages(messages);
    }

    /** Whether a rendering of {@link #marked} lost no instruction. */
    boolean allAppearIn(String prompt) {
        int from = 0;
        for (int position : positions) {
            if (hasContent(position)) {
                // Marks mostly come in order, which keeps this linear.
                int at = prompt.indexOf(mark(position), from);
                from = at >= 0 ? at : prompt.indexOf(mark(position));
                if (from < 0) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean hasContent(int position) {
        Object content = chat.messages().get(position).get("content");
        return content != null && !"".equals(content) && !List.of().equals(content);
    }

    /** Digits survive changes of case and every kind of escaping. */
    private static String mark(int position) {
        return "7305918264" + (1_000_000_000L + position);
    }

    /** The chat with one leading system message, which holds every instruction in order. */
    Chat merged() {
        Map<String, @Nullable Object> system = new LinkedHashMap<>();
        List<Object> contents = new ArrayList<>();
        for (int position : positions) {
            Map<String, @Nullable Object> message = chat.messages().get(position);
            message.forEach(system::putIfAbsent);
            Object content = message.get("content");
            if (content != null && hasContent(position)) {
                contents.add(content);
            }
        }
        system.put("role", "system");
        system.put("content", join(contents));
        List<Map<String, @Nullable Object>> messages = new ArrayList<>();
        messages.add(system);
        for (Map<String, @Nullable Object> message : chat.messages()) {
            if (!isInstruction(message)) {
                messages.add(message);
            }
        }
        return chat.withMessages(messages);
    }

    /** A string if all the contents are text, since every template takes that; otherwise a list of parts. */
    private static Object join(List<Object> contents) {
        List<@Nullable Object> parts = new ArrayList<>();
        for (Object content : contents) {
            if (!parts.isEmpty()) {
                parts.add(textPart(SEPARATOR));
            }
            if (content instanceof List<?> given) {
                parts.addAll(given);
            } else {
                parts.add(content instanceof String text ? textPart(text) : content);
            }
        }
        StringBuilder joined = new StringBuilder();
        for (Object part : parts) {
            if (!(part instanceof Map<?, ?> fields && fields.get("text") instanceof String text)) {
                return parts;
            }
            joined.append(text);
        }
        return joined.toString();
    }

    private static Map<String, String> textPart(String text) {
        Map<String, String> part = new LinkedHashMap<>();
        part.put("type", "text");
        part.put("text", text);
        return part;
    }
}
