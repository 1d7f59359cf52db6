package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.FolderEdits;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.fuzz.input.Trees;
import dev.lungo.models.Checkpoint;
import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A folder with its configuration, its weights and their index, as far as its graph. */
public final class SafetensorsTarget implements Target {
    private static final String FILES = "(.*config|modules|.*index)\\.json|.*\\.(safetensors|jinja)";

    private final FolderEdits edits;

    public SafetensorsTarget() throws IOException {
        List<Map<String, Object>> seeds = new ArrayList<>();
        for (Path folder : Seeds.foldersWith(
                "config.json", "fixtures/models", "fixtures/families", "fixtures/retrieval", "fixtures/loading")) {
            Map<String, Object> seed = FolderEdits.read(folder, "config\\.json");
            seed.putAll(FolderEdits.read(folder, FILES));
            seeds.add(seed);
        }
        for (Object more : Seeds.ownList("folders.json")) {
            Map<?, ?> files = Trees.members(more);
            Map<String, Object> seed = new LinkedHashMap<>();
            Trees.members(files.get("with")).forEach((name, tree) -> seed.put((String) name, tree));
            FolderEdits.read(Seeds.fixture((String) files.get("folder")), "(.*config|modules)\\.json|.*\\.safetensors")
                    .forEach(seed::putIfAbsent);
            seeds.add(seed);
        }
        edits = new FolderEdits(
                seeds, Json.read(Seeds.own("folder-hints.json")), Dictionary.ofPackages(Checkpoint.class));
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        var _ = edits.write(choices, folder);
        return CheckpointUse.exercise(folder);
    }
}
