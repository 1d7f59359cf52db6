package dev.lungo.testing;

import dev.lungo.LoadOptions;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.tooling.FileContents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The committed models and reference results. */
public final class Fixtures {
    public static final String SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct";

    private Fixtures() {}

    public static Path path(String name) {
        return Path.of(System.getProperty("lungo.root"), "fixtures").resolve(name);
    }

    public static LoadedModel load(String name, LoadOptions.Builder options, Diagnostics diagnostics) {
        return LoadedModel.load(path(name).toString(), options.build(), diagnostics);
    }

    public static int[] tokens(String folder) {
        try {
            return FileContents.parseIds(Files.readAllBytes(path(folder).resolve("tokens.json")), folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static float[][] matrix(String name) throws IOException {
        return Npy.matrix(path(name));
    }

    /** Copies a model's files, so that a test can change one. */
    public static Path copy(String name, Path into) throws IOException {
        try (Stream<Path> files = Files.list(path(name))) {
            for (Path file : files.filter(f -> !f.toString().endsWith(".gguf")).toList()) {
                Files.copy(file, into.resolve(file.getFileName()));
            }
        }
        return into;
    }
}
