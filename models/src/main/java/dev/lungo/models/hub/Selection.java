package dev.lungo.models.hub;

import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The files of a repository that Lungo reads, small ones first so that a refusal comes early. */
record Selection(List<String> files, boolean gguf) {
    static final String CONFIG = "config.json";
    static final String GENERATION_CONFIG = "generation_config.json";
    static final String TOKENIZER = "tokenizer.json";
    static final String TOKENIZER_CONFIG = "tokenizer_config.json";
    static final String SPECIAL_TOKENS = "special_tokens_map.json";
    static final String TEMPLATE = "chat_template.jinja";

    static final String MODULES = "modules.json";
    static final String POOLING = "1_Pooling/config.json";
    private static final String WEIGHTS = "model.safetensors";
    private static final String INDEX = "model.safetensors.index.json";

    /**
     * Shards are those that the index names, so they join the selection once the snapshot holds the index.
     *
     * @param available the paths to choose from
     */
    static Selection of(ModelName name, Need need, Set<String> available, Snapshot snapshot) {
        if (name.tag() != null) {
            return new Selection(new GgufChoice(available).files(name), true);
        }
        List<String> weights = safetensors(available);
        if (weights.isEmpty()) {
            GgufChoice choice = new GgufChoice(available);
            if (!choice.isEmpty()) {
                return new Selection(choice.files(name), true);
            }
        }
        List<String> files = new ArrayList<>(List.of(CONFIG, TOKENIZER_CONFIG, SPECIAL_TOKENS));
        files.add(available.contains(TEMPLATE) ? TEMPLATE : "chat_template.json");
        files.add(TOKENIZER);
        files.addAll(List.of(MODULES, POOLING, "sentence_bert_config.json", "config_sentence_transformers.json"));
        if (need == Need.WEIGHTS) {
            files.add(GENERATION_CONFIG);
        }
        files.retainAll(available);
        if (need == Need.WEIGHTS) {
            if (weights.isEmpty() || !available.contains(CONFIG)) {
                throw new HubException(
                        "%s has neither config.json with safetensors weights nor GGUF files. Name a repository that has."
                                .formatted(name));
            }
            files.addAll(weights);
            if (weights.contains(INDEX) && snapshot.has(INDEX)) {
                files.addAll(shards(snapshot.file(INDEX)));
            }
        } else if (files.stream().allMatch(CONFIG::equals)) {
            throw new HubException("%s has no tokenizer files. Name a repository that has.".formatted(name));
        }
        return new Selection(files, false);
    }

    /** What the caller opens: the first GGUF part, or the folder. */
    Path location(Snapshot snapshot) {
        return gguf ? snapshot.file(files.getFirst()) : snapshot.folder();
    }

    private static List<String> safetensors(Set<String> available) {
        for (String standard : List.of(WEIGHTS, INDEX)) {
            if (available.contains(standard)) {
                return List.of(standard);
            }
        }
        return List.of();
    }

    private static Set<String> shards(Path index) {
        String problem = index + " does not list the model's shards. Tell its publisher, or use another copy.";
        try {
            if (!(Json.read(index) instanceof Map<?, ?> root)
                    || !(root.get("weight_map") instanceof Map<?, ?> tensors)
                    || tensors.isEmpty()) {
                throw new HubException(problem);
            }
            Set<String> shards = new TreeSet<>();
            for (Object shard : tensors.values()) {
                shards.add(String.valueOf(shard));
            }
            return shards;
        } catch (IOException | IllegalArgumentException e) {
            throw new HubException(problem, e);
        }
    }
}
