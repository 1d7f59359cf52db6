package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.FolderEdits;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.fuzz.input.Trees;
import dev.lungo.models.Checkpoint;
import dev.lungo.text.Json;
import dev.lungo.text.tokenizer.Tokenizer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A GGUF file, or a split one, as far as its graph and its tokenizer. */
public final class GgufTarget implements Target {
    private final FolderEdits edits;

    public GgufTarget() throws IOException {
        List<Map<String, Object>> seeds = new ArrayList<>();
        for (Path folder :
                Seeds.foldersWith("model.gguf", "fixtures/models", "fixtures/families", "fixtures/retrieval")) {
            seeds.add(FolderEdits.read(folder, "model\\.gguf"));
        }
        seeds.add(FolderEdits.read(Seeds.fixture("fixtures/loading/split"), ".*\\.gguf"));
        for (Path folder : Seeds.foldersWith("vocabulary.json", TokenizerTarget.FIXTURES)) {
            for (String kind : List.of("llama", "gemma4")) {
                seeds.add(Map.of("model.gguf", withVocabulary(seeds.getFirst().get("model.gguf"), kind, folder)));
            }
        }
        edits = new FolderEdits(
                seeds,
                Json.read(Seeds.own("gguf-hints.json")),
                Dictionary.ofPackages(Checkpoint.class, Tokenizer.class));
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        return CheckpointUse.exercise(edits.write(choices, folder));
    }

    /** No tiny model has one of SentencePiece's kind. */
    private static Object withVocabulary(Object model, String kind, Path folder) throws IOException {
        Map<?, ?> vocabulary = Trees.members(Json.read(folder.resolve("vocabulary.json")));
        Map<String, Object> tokenizer = new LinkedHashMap<>();
        tokenizer.put("tokenizer.ggml.model", kind);
        tokenizer.put("tokenizer.ggml.tokens", vocabulary.get("tokens"));
        tokenizer.put("tokenizer.ggml.scores", vocabulary.get("scores"));
        tokenizer.put("tokenizer.ggml.token_type", vocabulary.get("types"));
        tokenizer.put("tokenizer.ggml.merges", List.of("▁ t", "i n", "▁t h"));
        Map<Object, Object> tree = new LinkedHashMap<>(Trees.members(model));
        tree.put("tokenizer", tokenizer);
        return tree;
    }
}
