package dev.lungo.models;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds a folder's weights: one file, or the shards that an index names. */
final class SafetensorsShards {
    private static final String SINGLE = "model.safetensors";
    private static final String INDEX = "model.safetensors.index.json";

    private SafetensorsShards() {}

    static Map<String, StoredTensor> tensors(Path folder, Arena arena) {
        Map<String, StoredTensor> tensors = new LinkedHashMap<>();
        for (Path file : files(folder)) {
            StoredTensor.addAll(SafetensorsFile.read(file, arena), file, tensors);
        }
        return tensors;
    }

    /** The error for a folder that lacks a file, with advice drawn from what it does hold. */
    static ModelFileException lacks(Path folder, String file) {
        String remedy = "Give a GGUF file, or a folder with config.json and safetensors weights.";
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, "{*.gguf,pytorch_model*.bin}")) {
            for (Path entry : entries) {
                remedy = entry.toString().endsWith(".gguf")
                        ? "For a GGUF model, give the file itself, such as " + entry.getFileName() + "."
                        : "Lungo does not read PyTorch's .bin files: save the model as safetensors.";
            }
        } catch (IOException e) {
            return ModelFileException.unreadable(folder, e);
        }
        return new ModelFileException("%s has no %s. %s".formatted(folder, file, remedy));
    }

    private static Set<Path> files(Path folder) {
        if (Files.exists(folder.resolve(SINGLE), LinkOption.NOFOLLOW_LINKS)) {
            return Set.of(folder.resolve(SINGLE));
        }
        if (!Files.exists(folder.resolve(INDEX), LinkOption.NOFOLLOW_LINKS)) {
            throw lacks(folder, SINGLE + " or " + INDEX);
        }
        Settings index = Settings.read(folder.resolve(INDEX));
        Settings shards = index.object("weight_map");
        Set<Path> files = new TreeSet<>();
        for (String tensor : shards.keys()) {
            if (!staysInside(folder, shards.string(tensor))) {
                throw shards.expected(tensor, "a file inside the model's folder");
            }
            files.add(folder.resolve(shards.string(tensor)));
        }
        if (files.isEmpty()) {
            throw index.expected("weight_map", "the file of each tensor");
        }
        return files;
    }

    /** Judges the name alone, since the hub's cache links each file to one outside the folder. */
    private static boolean staysInside(Path folder, String name) {
        try {
            Path path = folder.getFileSystem().getPath(name);
            for (Path step : path) {
                if (step.toString().equals("..")) {
                    return false;
                }
            }
            return path.getRoot() == null;
        } catch (InvalidPathException e) {
            return false;
        }
    }
}
