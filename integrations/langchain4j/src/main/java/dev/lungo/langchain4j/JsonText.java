package dev.lungo.langchain4j;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.stream.Stream;

/** Puts JSON together from values that are JSON already, so that no choice of JSON library is forced on a program. */
final class JsonText {
    private JsonText() {}

    static String object(Map<String, String> members) {
        return members.entrySet().stream()
                .map(member -> string(member.getKey()) + ": " + member.getValue())
                .collect(joining(", ", "{", "}"));
    }

    static String array(Stream<String> values) {
        return values.collect(joining(", ", "[", "]"));
    }

    static String string(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '"', '\\' -> json.append('\\').append(c);
                case '\n' -> json.append("\\n");
                default -> json.append(c < ' ' ? "\\u%04x".formatted((int) c) : String.valueOf(c));
            }
        }
        return json.append('"').toString();
    }
}
