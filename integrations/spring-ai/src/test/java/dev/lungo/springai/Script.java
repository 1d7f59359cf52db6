package dev.lungo.springai;

import static dev.lungo.testing.ScriptedModel.END;

import dev.lungo.testing.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.ai.tool.annotation.Tool;

/** A model with several replies. Its template ends the prompt with a cue for one, so a reply shows what it was told. */
final class Script {
    static final String GREETING = "Hello there.";
    static final String WEATHER_QUESTION = "Weather?";
    static final String REPORT = "Oslo is mild, Rome is hot.";
    static final String RIDDLE = "Riddle?";
    static final String ENDLESS = "Go on.";

    private static final String TEMPLATE = "{# <think> #}" + ScriptedModel.CHAT_ML + """
            {% set said = messages | map(attribute='content') | join %}
            {%- if 'Oslo: 15' in said and 'Rome: 31' in said %}<|cue_report|>
            {%- elif 'Weather?' in said %}<|cue_weather|>
            {%- elif 'Riddle?' in said %}<|cue_riddle|>
            {%- elif 'Go on.' in said %}<|cue_endless|>
            {%- elif 'I am Ada.' in said and 'Hello there.' in said %}<|cue_name|>
            {%- endif %}""";

    /** It has one value, which the script never says: only a schema leads there. */
    record Sky(Colour colour) {}

    enum Colour {
        BLUE
    }

    static final class Weather {
        final List<String> asked = new CopyOnWriteArrayList<>();

        @Tool(description = "Gives a city's temperature.")
        String weather(String city) {
            asked.add(city);
            return city + ": " + (city.equals("Oslo") ? 15 : 31);
        }
    }

    private Script() {}

    static Path write(Path folder) throws IOException {
        String call = "<tool_call>\n{\"name\": \"weather\", \"arguments\": {\"city\": ";
        List<List<String>> replies = List.of(
                List.of("Hello", " there", ".", END),
                List.of(
                        "<|cue_weather|>",
                        call + "\"Os",
                        "lo\"}}\n</tool_call>",
                        "\n" + call,
                        "\"Rome\"}}\n</tool_call>",
                        END),
                List.of("<|cue_report|>", "Oslo is mild,", " Rome is hot.", END),
                List.of("<|cue_riddle|>", "<think>", "Hm,", " easy.", "</think>", "A clock.", END),
                List.of("<|cue_name|>", "You are Ada.", END),
                List.of("<|cue_endless|>", "on", " and ", "on"));
        return ScriptedModel.write(
                folder, TEMPLATE, replies.stream().flatMap(List::stream).toArray());
    }
}
