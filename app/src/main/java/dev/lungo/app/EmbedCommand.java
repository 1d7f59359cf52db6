package dev.lungo.app;

import dev.lungo.EmbeddingOptions;
import dev.lungo.LoadOptions;
import dev.lungo.tooling.Workbench;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print each line's embedding, as a JSON list.", abbreviateSynopsis = true, sortOptions = false)
final class EmbedCommand implements Subcommand {

    @Parameters(paramLabel = "MODEL", description = MODEL_HELP)
    String modelName = "";

    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "LINES",
            order = 1,
            description = "UTF-8, with one text on each line; - is standard input.")
    String file = "";

    @Option(names = "--truncate", order = 2, description = "Cut a text at the model's limit, in place of failing.")
    boolean truncates;

    @Option(
            names = "--dimensions",
            paramLabel = "N",
            order = 3,
            description = "Keep only the first N elements of each vector.")
    @Nullable
    Integer dimensions;

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public String sharedModel() {
        return modelName;
    }

    @Override
    public void run(Console console) {
        EmbeddingOptions.Builder wishes = EmbeddingOptions.builder().truncate(truncates);
        try {
            Optional.ofNullable(dimensions).ifPresent(wishes::dimensions);
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
        LoadOptions options = load.options(console);
        List<String> lines = InputFile.read(file, console).text().lines().toList();
        try (Workbench model = Workbench.load(modelName, options)) {
            console.note(model.toString());
            model.embed(lines, wishes.build()).forEach(vector -> console.println(Arrays.toString(vector)));
        }
    }
}
