package dev.lungo.fuzz.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.models.ModelTrees;
import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes edited copies of folders whose files belong together. A seed has a tree for each file's name. */
public final class FolderEdits {
    private final List<Map<String, Object>> seeds;
    private final TreeEdits edits;

    /** @param hints an object with members that no seed has, for edits to bring in */
    public FolderEdits(List<Map<String, Object>> seeds, Object hints, List<String> words) {
        this.seeds = seeds;
        edits = new TreeEdits(
                Stream.concat(seeds.stream().flatMap(seed -> seed.values().stream()), Stream.of(hints))
                        .toList(),
                words);
    }

    /** The files whose paths within the folder match a pattern. */
    public static Map<String, Object> read(Path folder, String pattern) throws IOException {
        Map<String, Object> trees = new LinkedHashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = folder.relativize(file).toString();
                if (name.matches(pattern)) {
                    trees.put(
                            name,
                            switch (extension(name)) {
                                case "gguf" -> ModelTrees.gguf(file);
                                case "safetensors" -> ModelTrees.safetensors(file);
                                case "json" -> Json.read(file);
                                default -> Files.readString(file);
                            });
                }
            }
        }
        return trees;
    }

    /** @return the first file */
    public Path write(Choices choices, Path folder) throws IOException {
        Map<String, Object> trees = new LinkedHashMap<>(choices.among(seeds));
        List<String> names = List.copyOf(trees.keySet());
        // Damage to the bytes mostly ends at the outer parser, so only some inputs get it.
        String damaged = choices.oneIn(5) ? pick(names, choices) : null;
        while (choices.remain() && !(damaged != null && choices.oneIn(2))) {
            String name = pick(names, choices);
            trees.put(name, edits.apply(trees.get(name), choices));
        }
        for (String name : names) {
            FileImage image = image(name, trees.get(name));
            while (name.equals(damaged) && choices.remain()) {
                image = new FileImage(edits.byteEdits().apply(image.head(), choices), image.zeros());
            }
            Files.createDirectories(folder.resolve(name).getParent());
            image.write(folder.resolve(name));
        }
        return folder.resolve(names.getFirst());
    }

    /** The first file is the one that matters most. */
    private static String pick(List<String> names, Choices choices) {
        return names.size() > 1 && choices.oneIn(2) ? choices.among(names) : names.getFirst();
    }

    private static FileImage image(String name, Object tree) {
        return switch (extension(name)) {
            case "gguf" -> GgufWriter.write(tree);
            case "safetensors" -> SafetensorsWriter.write(tree);
            case "json" -> new FileImage(Trees.json(tree));
            default -> new FileImage(String.valueOf(tree).getBytes(UTF_8));
        };
    }

    private static String extension(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }
}
