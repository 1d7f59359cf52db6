package dev.lungo.examples.engine;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Message;
import dev.lungo.Model;
import dev.lungo.Reply;
import dev.lungo.Tool;
import dev.lungo.ToolCall;
import dev.lungo.ToolChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Runs the tools that the model calls, until it answers. */
public final class Agent {
    private static final int MOST_ROUNDS = 2;
    private static final Map<String, String> FORECASTS =
            Map.of("Paris", "Sunny, 23 degrees.", "Rome", "Rain, 14 degrees.");
    private static final Tool WEATHER = Tool.of("weather", "Gives the weather in a city.", """
            {"type": "object", "properties": {"city": {"enum": ["Rome", "Paris"]}}, "required": ["city"]}""");

    private Agent() {}

    public static void main(String[] arguments) {
        List<Message> chat = new ArrayList<>(List.of(Message.user("What is the weather in Paris?")));
        // The smaller models make the call, but write no proper answer after it.
        String name = arguments.length > 0 ? arguments[0] : "HuggingFaceTB/SmolLM2-1.7B-Instruct";
        try (Model model =
                Lungo.load(name, LoadOptions.builder().quantize("q8_0").build())) {
            for (int round = 0; ; round++) {
                Reply reply = model.chat(chat, options(round));
                if (reply.toolCalls().isEmpty()) {
                    System.out.println(reply.text());
                    return;
                }
                chat.add(reply.message());
                reply.toolCalls().forEach(call -> chat.add(Message.toolResult(call.id(), run(call))));
            }
        }
    }

    /** A small model would rather guess than call, and any model can go on calling for ever. */
    private static GenerationOptions options(int round) {
        ToolChoice choice = round == 0 ? ToolChoice.REQUIRED : round < MOST_ROUNDS ? ToolChoice.AUTO : ToolChoice.NONE;
        return GenerationOptions.builder()
                .tool(WEATHER)
                .toolChoice(choice)
                .maxTokens(100)
                .build();
    }

    /** The arguments are always valid under the tool's schema: here an object with one member. */
    private static String run(ToolCall call) {
        try (JsonParser json = new JsonFactory().createParser(ObjectReadContext.empty(), call.arguments())) {
            json.nextToken();
            json.nextName();
            String city = json.nextStringValue();
            System.out.println("Looking up the weather in " + city);
            return FORECASTS.getOrDefault(city, "Unknown.");
        }
    }
}
