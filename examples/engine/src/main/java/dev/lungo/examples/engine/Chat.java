package dev.lungo.examples.engine;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Message;
import dev.lungo.Model;
import dev.lungo.ReplyStream;
import java.util.ArrayList;
import java.util.List;

/** Two turns of a chat, streamed. The second reuses the pages that the first computed. */
public final class Chat {
    private Chat() {}

    public static void main(String[] arguments) {
        String name = arguments.length > 0 ? arguments[0] : "HuggingFaceTB/SmolLM2-360M-Instruct";
        GenerationOptions brief = GenerationOptions.builder().maxTokens(60).build();
        List<Message> chat = new ArrayList<>();

        try (Model model =
                Lungo.load(name, LoadOptions.builder().quantize("q8_0").build())) {
            for (String question : List.of("What is the capital of France?", "What is the capital of Italy?")) {
                chat.add(Message.user(question));
                try (ReplyStream stream = model.streamChat(chat, brief)) {
                    stream.forEach(System.out::print);
                    System.out.printf(
                            " [%d tokens were cached]%n", stream.reply().cachedTokens());
                    chat.add(stream.reply().message());
                }
            }
        }
    }
}
