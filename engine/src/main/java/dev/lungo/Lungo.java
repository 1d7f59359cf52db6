package dev.lungo;

import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import java.nio.file.Path;

/**
 * Loads models.
 *
 * {@snippet :
 * try (Model model = Lungo.load("HuggingFaceTB/SmolLM2-360M-Instruct")) {
 *     System.out.println(model.chat("Why is the sky blue?").text());
 * }
 * }
 */
public final class Lungo {
    private Lungo() {}

    /** As {@link #load(String, LoadOptions)}, with default options. */
    public static Model load(String model) {
        return load(model, LoadOptions.defaults());
    }

    /**
     * Loads a model, after downloading it if it is not in the Hugging Face cache.
     *
     * @param model a GGUF file, a folder of safetensors, {@code org/name}, or {@code org/name:Q4_K_M}
     * @throws LungoException if it cannot be found, read or run here
     */
    public static Model load(String model, LoadOptions options) {
        LoadedModel loaded = LoadedModel.load(model, options, Diagnostics.fromSystemProperty());
        try {
            return new Model(loaded, loaded.text());
        } catch (RuntimeException e) {
            loaded.close();
            throw e;
        }
    }

    /** As {@link #load(Path, LoadOptions)}, with default options. */
    public static Model load(Path fileOrFolder) {
        return load(fileOrFolder, LoadOptions.defaults());
    }

    /** Loads a GGUF file or a folder of safetensors. The hub is never asked. */
    public static Model load(Path fileOrFolder, LoadOptions options) {
        return load(fileOrFolder.toAbsolutePath().toString(), options);
    }

    /**
     * For a program that mpirun or srun starts once for each rank. On every rank but the first, this loads the rank's
     * part of the model, works until the first closes the model, and returns true. Otherwise it returns false at once,
     * and the program goes on to {@link #load(String, LoadOptions)}, which works once in such a process.
     *
     * @throws LungoException if the model cannot be loaded, or a rank fails
     */
    public static boolean follow(String model, LoadOptions options) {
        return LoadedModel.follow(model, options, Diagnostics.fromSystemProperty());
    }

    /** As {@link #follow(String, LoadOptions)}, for a GGUF file or a folder of safetensors. */
    public static boolean follow(Path fileOrFolder, LoadOptions options) {
        return follow(fileOrFolder.toAbsolutePath().toString(), options);
    }
}
