package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.tooling.Texts;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print the token ids of a text or a chat. Needs no weights.",
        abbreviateSynopsis = true,
        sortOptions = false)
final class TokenizeCommand implements Subcommand {
    @Parameters(paramLabel = "MODEL", description = MODEL_HELP)
    String modelName = "";

    @Option(
            names = {"-f", "--file"},
            paramLabel = "TEXT",
            order = 1,
            description = "A UTF-8 text, taken exactly; - is standard input.")
    @Nullable
    String file;

    @Option(names = "--no-bos", order = 2, description = "Add no token that the text does not spell.")
    boolean noBos;

    @Option(
            names = "--chat",
            paramLabel = "FILE",
            order = 3,
            description = "A JSON object of messages, tools and chat_template_kwargs.")
    @Nullable
    String chat;

    @Option(
            names = "--render",
            order = 4,
            description = "Print exactly what the template gives for the chat, in place of ids.")
    boolean render;

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public void run(Console console) {
        String path = file != null ? file : chat;
        if (path == null || (file != null && chat != null)) {
            throw new UsageException("Give either --file TEXT or --chat FILE.");
        }
        if (render && chat == null) {
            throw new UsageException("--render shows a chat's prompt, so it needs --chat FILE.");
        }
        LoadOptions options = load.options(console);
        InputFile input = InputFile.read(path, console);
        Texts texts = Texts.open(modelName, options);
        if (render) {
            console.print(texts.render(input.bytes(), input.name()));
        } else {
            console.println(Arrays.toString(
                    chat != null
                            ? texts.tokenizeChat(input.bytes(), input.name())
                            : texts.tokenize(input.exactText(), !noBos)));
        }
    }
}
