package dev.lungo.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.LoadOptions;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.tooling.Texts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
            return Texts.parseIds(Files.readAllBytes(path(folder).resolve("tokens.json")), folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A float32 matrix as NumPy saves it. */
    public static float[][] matrix(String name) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(path(name))).order(ByteOrder.LITTLE_ENDIAN);
        byte[] header = new byte[file.position(8).getShort()];
        file.get(header);
        Matcher shape = Pattern.compile("'<f4', 'fortran_order': False, 'shape': \\((\\d+), (\\d+)\\)")
                .matcher(new String(header, StandardCharsets.US_ASCII));
        assertThat(shape.find()).isTrue();
        float[][] rows = new float[Integer.parseInt(shape.group(1))][Integer.parseInt(shape.group(2))];
        FloatBuffer floats = file.asFloatBuffer();
        for (float[] row : rows) {
            floats.get(row);
        }
        return rows;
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
