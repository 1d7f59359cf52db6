package dev.lungo.app;

import dev.lungo.Constraint;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.LungoException;
import dev.lungo.Model;
import dev.lungo.ReplyStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Stream a model's reply, or chat with it.",
            "Sampling flags that are not given follow the model's own defaults."
        },
        abbreviateSynopsis = true,
        sortOptions = false)
final class RunCommand implements Subcommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = MODEL_HELP)
    String modelName = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "PROMPT",
            description = "Without one, a pipe is read, or a chat opens in a terminal.")
    @Nullable
    String prompt;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            order = 1,
            description = "Read the prompt from a file.")
    @Nullable
    String file;

    @Option(
            names = {"-sys", "--system"},
            paramLabel = "TEXT",
            order = 2,
            description = "A system message.")
    @Nullable
    String system;

    @Option(names = "--raw", order = 3, description = "Continue the prompt as it is, without the chat template.")
    boolean raw;

    @Option(names = "--json", order = 4, description = "Print the text, token ids, finish reason and timings as JSON.")
    boolean json;

    @Option(names = "--schema", paramLabel = "FILE", order = 5, description = "Hold each reply to this JSON schema.")
    @Nullable
    String schema;

    @Mixin
    SamplingFlags sampling = new SamplingFlags();

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public String sharedModel() {
        return modelName;
    }

    @Override
    public void run(Console console) {
        if (raw && system != null) {
            throw new UsageException("--raw uses no template, so --system has no place. Put that text in the prompt.");
        }
        if (prompt != null && file != null) {
            throw new UsageException("Give a prompt or --file, not both.");
        }
        boolean chats = prompt == null && file == null && console.isInteractive();
        if (chats && (raw || json)) {
            throw new UsageException("--raw and --json need a prompt: as an argument, in --file, or from a pipe.");
        }
        GenerationOptions options = withSchema(sampling.options(), console);
        LoadOptions loadOptions = load.options(console);
        String text = chats ? "" : readPrompt(console);
        try (Model model = Lungo.load(modelName, loadOptions)) {
            console.note(model.toString());
            Conversation conversation = new Conversation(model, system, options);
            if (chats) {
                TerminalChat.open(conversation, console);
            } else {
                show(raw ? model.streamCompletion(text, options) : conversation.ask(text), console);
            }
        }
    }

    private GenerationOptions withSchema(GenerationOptions options, Console console) {
        if (schema == null) {
            return options;
        }
        InputFile file = InputFile.read(schema, console);
        try {
            return options.toBuilder()
                    .constraint(Constraint.jsonSchema(file.text()))
                    .build();
        } catch (IllegalArgumentException e) {
            throw new LungoException("Cannot use %s. %s".formatted(file.name(), e.getMessage()), e);
        }
    }

    private String readPrompt(Console console) {
        if (prompt != null) {
            return prompt;
        }
        InputFile input = InputFile.read(file == null ? InputFile.STANDARD_INPUT : file, console);
        String text = input.text();
        if (text.isEmpty()) {
            throw new UsageException(
                    "There is no prompt: %s is empty. Give one after the model's name.".formatted(input.name()));
        }
        return text;
    }

    private void show(ReplyStream stream, Console console) {
        if (json) {
            Replies.printJson(stream.reply(), console);
        } else {
            Replies.stream(stream, console);
        }
    }
}
