package dev.lungo.models;

import dev.lungo.graph.ir.Pooling;
import dev.lungo.models.family.Purpose;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads what a folder's model is for, as {@code sentence-transformers} does. */
final class SentenceModules {
    private static final Map<String, String> OLD_MODES = Map.of(
            "pooling_mode_mean_tokens", "mean", "pooling_mode_cls_token", "cls", "pooling_mode_lasttoken", "lasttoken");

    private final Path folder;
    private final Settings config;
    private final Settings general;
    private final Settings transformer;

    SentenceModules(Path folder, Settings config) {
        this.folder = folder;
        this.config = config;
        general = Settings.read(folder.resolve("config_sentence_transformers.json"));
        transformer = Settings.read(folder.resolve("sentence_bert_config.json"));
    }

    Purpose purpose(boolean isEncoder) {
        if (config.get("architectures") instanceof List<?> names
                && names.stream().anyMatch(name -> String.valueOf(name).endsWith("ForSequenceClassification"))) {
            return ranking();
        }
        Pooling pooling = isEncoder ? Pooling.MEAN : null;
        boolean normalises = false;
        for (Settings module : Settings.readList(folder.resolve("modules.json"))) {
            switch (module.string("type").replaceFirst(".*\\.", "")) {
                case "Transformer" -> module.requireOneOf("path", "");
                case "Pooling" -> pooling = pooling(module);
                case "Normalize" -> normalises = true;
                case "LogitScore" -> {} // It reads the logits of a model that generates.
                default -> throw module.unsupported("type", "Supported: Transformer, Pooling, Normalize.");
            }
        }
        return pooling == null
                ? new Purpose.Generate()
                : new Purpose.Embed(pooling, normalises, prompt(), transformer.flag("do_lower_case", false));
    }

    /** The longest text that the model is meant for. Tokenizers without a limit state a huge one. */
    int usualLength(int most, Settings tokenizer) {
        double declared = transformer.positive("max_seq_length", tokenizer.positive("model_max_length", most));
        return (int) Math.clamp(declared, 1, most);
    }

    private Purpose ranking() {
        int labels = config.has("id2label")
                ? config.object("id2label").keys().size()
                : config.size("num_labels", Integer.MAX_VALUE, 2);
        if (labels != 1) {
            throw config.invalid(
                    "the classifier has %,d labels, but Lungo runs only rerankers, which have one".formatted(labels));
        }
        Settings nested = config.object("sentence_transformers");
        Settings source = general.has("activation_fn") ? general : nested.has("activation_fn") ? nested : config;
        String key = source.has("activation_fn") ? "activation_fn" : "sbert_ce_default_activation_function";
        String activation = source.string(key, "Sigmoid").replaceFirst(".*\\.", "");
        if (!activation.equals("Sigmoid") && !activation.equals("Identity")) {
            throw source.unsupported(key, "Supported: Sigmoid, Identity.");
        }
        return new Purpose.Rank(1, activation.equals("Sigmoid"));
    }

    private Pooling pooling(Settings module) {
        if (!module.string("path").matches("\\w+")) {
            throw module.expected("path", "the name of a folder beside it");
        }
        Path file = folder.resolve(module.string("path")).resolve("config.json");
        if (!Files.exists(file)) {
            throw new ModelFileException(
                    file + " is missing, and says how the model pools its tokens. Download the model again.");
        }
        Settings settings = Settings.read(file);
        if (!prompt().isEmpty()) {
            settings.requireOneOf("include_prompt", true);
        }
        List<String> modes = settings.has("pooling_mode")
                ? List.of(settings.string("pooling_mode"))
                : settings.keys().stream()
                        .filter(key -> key.startsWith("pooling_mode_") && settings.flag(key, false))
                        .map(key -> OLD_MODES.getOrDefault(key, key))
                        .toList();
        return switch (String.join(" and ", modes)) {
            case "mean" -> Pooling.MEAN;
            case "cls" -> Pooling.FIRST;
            case "lasttoken" -> Pooling.LAST;
            default ->
                throw settings.invalid(
                        "tokens are pooled by %s, but Lungo implements only one of mean, cls and lasttoken"
                                .formatted(modes));
        };
    }

    private String prompt() {
        String name = general.optionalString("default_prompt_name");
        return name == null ? "" : general.object("prompts").string(name);
    }
}
