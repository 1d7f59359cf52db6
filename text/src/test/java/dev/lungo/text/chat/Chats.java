package dev.lungo.text.chat;

import dev.lungo.text.Json;
import dev.lungo.text.PromptText;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Short ways to write chats and to read prompts. */
final class Chats {
    private Chats() {}

    static ChatTemplate template(String source) {
        return ChatTemplate.parse(source, Map.of("bos_token", "<s>", "eos_token", "</s>"));
    }

    /** @param json with single quotes for double ones */
    static Chat chat(String json) {
        return Chat.fromJson(Json.parse(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), "The chat"));
    }

    static Chat turns(String... rolesAndContents) {
        List<Map<String, Object>> messages = new ArrayList<>();
        for (int i = 0; i < rolesAndContents.length; i += 2) {
            messages.add(Map.of("role", rolesAndContents[i], "content", rolesAndContents[i + 1]));
        }
        return new Chat(messages, null, Map.of(), true);
    }

    /** The prompt with each run of literal characters between « and ». */
    static String marked(PromptText prompt) {
        StringBuilder out = new StringBuilder();
        boolean open = false;
        for (int i = 0; i < prompt.text().length(); i++) {
            boolean literal = !prompt.mayHoldControlToken(i, i + 1);
            out.append(literal == open ? "" : literal ? "«" : "»")
                    .append(prompt.text().charAt(i));
            open = literal;
        }
        return out + (open ? "»" : "");
    }
}
