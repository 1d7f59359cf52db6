package dev.lungo.cuda.conformance;

import dev.lungo.LoadOptions;
import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Scoring;
import dev.lungo.testing.Distributions;
import dev.lungo.testing.Npy;
import dev.lungo.tooling.FileContents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The committed models on the GPU, through the engine, and what {@code transformers} gave for them. */
final class TinyModels {
    static final Path FOLDER = Path.of(System.getProperty("lungo.root"), "fixtures", "models");

    private TinyModels() {}

    /** With a plan store in this folder, so that no earlier run decides which plans are tested. */
    static LoadOptions.Builder options(Path folder) {
        TestGpu.install();
        Programs.keepContext();
        return LoadOptions.builder().device("cuda").planStore(folder.resolve("plans.txt"));
    }

    static LoadedModel load(String name, LoadOptions.Builder options, Diagnostics diagnostics) {
        return LoadedModel.load(FOLDER.resolve(name).toString(), options.build(), diagnostics);
    }

    static float[][] logits(String name, LoadOptions.Builder options, int[] tokens) {
        try (LoadedModel model = load(name, options, Diagnostics.NONE)) {
            return logits(model, tokens);
        }
    }

    static float[][] logits(LoadedModel model, int[] tokens) {
        float[][] rows = new float[tokens.length][];
        Scoring.run(model.engine(), tokens, (position, logits) -> rows[position] = logits.clone());
        return rows;
    }

    static int[] tokens(String name) throws IOException {
        return FileContents.parseIds(Files.readAllBytes(FOLDER.resolve(name).resolve("tokens.json")), name);
    }

    /** The mean divergence from the stored logits. */
    static double meanKl(String name, float[][] actual) throws IOException {
        return Distributions.meanKl(Npy.matrix(FOLDER.resolve(name).resolve("logits.npy")), actual);
    }

    /** Copies a model of F32 safetensors, with the upper half of each number. */
    static Path withBfloats(String name, Path into) throws IOException {
        try (Stream<Path> files = Files.list(FOLDER.resolve(name))) {
            for (Path file :
                    files.filter(f -> f.toString().matches(".*\\.(json|jinja)")).toList()) {
                Files.copy(file, into.resolve(file.getFileName()));
            }
        }
        ByteBuffer source = ByteBuffer.wrap(
                        Files.readAllBytes(FOLDER.resolve(name).resolve("model.safetensors")))
                .order(ByteOrder.LITTLE_ENDIAN);
        byte[] oldHeader = new byte[(int) source.getLong()];
        source.get(oldHeader);
        byte[] header = Pattern.compile("\"data_offsets\":\\[(\\d+),(\\d+)]")
                .matcher(new String(oldHeader, StandardCharsets.UTF_8).replace("\"F32\"", "\"BF16\""))
                .replaceAll(range -> "\"data_offsets\":[%d,%d]"
                        .formatted(Long.parseLong(range.group(1)) / 2, Long.parseLong(range.group(2)) / 2))
                .getBytes(StandardCharsets.UTF_8);
        ByteBuffer target = ByteBuffer.allocate(8 + header.length + source.remaining() / 2)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(header.length)
                .put(header);
        while (source.hasRemaining()) {
            target.putShort((short) (source.getInt() >>> 16));
        }
        Files.write(into.resolve("model.safetensors"), target.array());
        return into;
    }
}
