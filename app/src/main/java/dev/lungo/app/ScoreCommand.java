package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.tooling.FileContents;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Workbench;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Measure a text's perplexity, save its logits, or compare two models on it.",
        abbreviateSynopsis = true,
        sortOptions = false)
final class ScoreCommand implements Subcommand {
    @Parameters(paramLabel = "MODEL", description = MODEL_HELP)
    String modelName = "";

    @Option(
            names = {"-f", "--file"},
            paramLabel = "TEXT",
            order = 1,
            description = "A UTF-8 text; - is standard input.")
    @Nullable
    String file;

    @Option(
            names = "--tokens",
            paramLabel = "FILE",
            order = 2,
            description = "A JSON list of token ids, taken as given.")
    @Nullable
    String tokensFile;

    @Option(
            names = "--logits",
            paramLabel = "OUT.npy",
            order = 3,
            description = "Write the logits as float32 [tokens, vocabulary].")
    @Nullable
    Path logitsFile;

    @Option(
            names = "--against",
            paramLabel = "OTHER",
            order = 4,
            description =
                    "Add the mean KL(OTHER || MODEL) and top-1 agreement. Of the flags for loading, OTHER gets only --threads, --context and --step-tokens.")
    @Nullable
    String against;

    @Option(names = "--json", order = 5, description = "Print the figures as JSON.")
    boolean json;

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public String sharedModel() {
        return modelName;
    }

    @Override
    public void run(Console console) {
        String path = file != null ? file : tokensFile;
        if (path == null || (file != null && tokensFile != null)) {
            throw new UsageException("Give either --file TEXT or --tokens FILE.");
        }
        LoadOptions options = load.options(console);
        InputFile input = InputFile.read(path, console);
        String text = file != null ? input.exactText() : null;
        int[] tokens = text == null ? FileContents.parseIds(input.bytes(), input.name()) : new int[0];
        try (NpyFile npy = logitsFile == null ? null : NpyFile.create(logitsFile);
                Comparison comparison = against == null ? null : new Comparison()) {
            double[] logProbabilities;
            int vocabulary;
            try (Workbench model = Workbench.load(modelName, options)) {
                console.note(model.toString());
                tokens = text == null ? tokens : model.tokenize(text);
                vocabulary = model.vocabulary();
                logProbabilities = score(model, tokens, npy, comparison);
            }
            if (against != null && comparison != null) {
                try (Workbench reference = Workbench.load(against, load.referenceOptions(console))) {
                    console.note("against " + reference);
                    requireSameVocabulary(reference, vocabulary, text, tokens);
                    reference.score(tokens, (_, logits) -> comparison.compareNext(logits));
                }
            }
            if (npy != null) {
                npy.commit();
            }
            report(logProbabilities, comparison, console);
        }
    }

    private static double[] score(
            Workbench model, int[] tokens, @Nullable NpyFile npy, @Nullable Comparison comparison) {
        if (tokens.length == 1 && npy == null && comparison == null) {
            throw new LungoException("A perplexity needs at least two tokens, but there is one. Give a longer text.");
        }
        if (npy != null) {
            npy.begin(tokens.length, model.vocabulary());
        }
        return model.score(tokens, (_, logits) -> {
            if (npy != null) {
                npy.append(logits);
            }
            if (comparison != null) {
                comparison.keep(logits);
            }
        });
    }

    private void requireSameVocabulary(Workbench reference, int vocabulary, @Nullable String text, int[] tokens) {
        String remedy = "Compare models that share a tokenizer.";
        if (reference.vocabulary() != vocabulary) {
            throw new LungoException(Figures.format(
                    "The vocabularies differ: %s has %,d tokens and %s has %,d. %s",
                    modelName, vocabulary, String.valueOf(against), reference.vocabulary(), remedy));
        }
        if (text != null && !Arrays.equals(reference.tokenize(text), tokens)) {
            throw new LungoException("The vocabularies differ: %s and %s give this text different ids. %s"
                    .formatted(modelName, against, remedy));
        }
    }

    private void report(double[] logProbabilities, @Nullable Comparison comparison, Console console) {
        int tokens = logProbabilities.length + 1;
        double perplexity = Math.exp(-Arrays.stream(logProbabilities).average().orElse(Double.NaN));
        if (json) {
            JsonObject figures = new JsonObject().put("tokens", tokens).put("perplexity", perplexity);
            if (comparison != null) {
                figures.put("kl_divergence", comparison.meanKl()).put("top1_agreement", comparison.top1Agreement());
            }
            console.println(figures.toString());
            return;
        }
        Map<String, String> rows = new LinkedHashMap<>();
        rows.put("tokens", Integer.toString(tokens));
        if (tokens > 1) {
            rows.put("perplexity", Figures.format("%.4f", perplexity));
        }
        if (comparison != null) {
            rows.put("mean KL divergence", Figures.format("%.3e", comparison.meanKl()));
            rows.put("top-1 agreement", Figures.format("%.2f%%", 100 * comparison.top1Agreement()));
        }
        console.printTable(rows);
    }
}
