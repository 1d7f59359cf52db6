package dev.lungo.langchain4j;

import static dev.lungo.testing.ScriptedModel.CHAT_ML;
import static dev.lungo.testing.ScriptedModel.END;

import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import dev.lungo.testing.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Models that follow a script. In their JSON, single quotes stand for double ones. */
final class Scripts {
    /** What {@link #agent} says once it has read the results of both of its calls. */
    static final String AGENT_ANSWER = "It is 42, at noon.";

    /** The prompt for "Hi" has three markers and a token for each byte. Jinja drops a template's last line break. */
    static final int HI_TOKENS = 3 + "user\nHi\nassistant".length();

    private static final String ECHO = "{% if messages[-1].content is string and 'echo' in messages[-1].content %}"
            + "{{ raise_exception(messages | tojson ~ ' ' ~ tools | tojson) }}{% endif %}";

    private Scripts() {}

    static String quoted(String json) {
        return json.replace('\'', '"');
    }

    /** Runs one call at a time and lets none wait, so a call that was left running makes the next one fail. */
    static Model load(Path folder) {
        return Lungo.load(
                folder, LoadOptions.builder().threads(1).parallel(1).maxQueue(0).build());
    }

    static Path saying(Path folder, String... pieces) throws IOException {
        return ScriptedModel.write(
                folder, CHAT_ML, Stream.of(pieces).map(Scripts::quoted).toArray());
    }

    /** Says "abab…" until its context is full. */
    static Path endless(Path folder) throws IOException {
        return saying(folder, "a", "b", "a");
    }

    /** Its template refuses a chat whose last message has the word "echo", and quotes the messages and tools. */
    static Path echoing(Path folder) throws IOException {
        String calls = "{% for c in m.tool_calls %}<tool_call>\n{\"name\": \"{{ c.function.name }}\", "
                + "\"arguments\": {{ c.function.arguments | tojson }}}\n</tool_call>{% endfor %}";
        return ScriptedModel.write(
                folder,
                ECHO + "{{ tools | tojson }}{% for m in messages %}{{ m.role }}: {{ m.content }}" + calls
                        + "\n{% endfor %}assistant\n\n",
                "Fine.");
    }

    /** Thinks, speaks and calls both tools of a {@link Desk}. Only their results lead it on to its answer. */
    static Path agent(Path folder) throws IOException {
        String template = "{# <think> #}" + CHAT_ML + "{% set chat = messages | map(attribute='content') | join %}"
                + "{% if 'sum=42' in chat and 'time=noon' in chat %}<|answer|>{% endif %}";
        return ScriptedModel.write(
                folder,
                template,
                "<think>",
                "Hm",
                ", tools.",
                "</think>",
                "Let me see.",
                quoted("\n<tool_call>\n{'name': 'add', 'arguments': {'a': 40,"),
                quoted(" 'b': 2}}\n</tool_call>"),
                quoted("\n<tool_call>\n{'name': 'now', "),
                quoted("'arguments': {}}\n</tool_call>"),
                END,
                "<|answer|>",
                "It is 42,",
                " at noon.");
    }
}
