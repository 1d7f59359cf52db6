package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs a command in this JVM, on streams in memory. */
final class Cli {
    static final Path MODELS = Path.of(System.getProperty("lungo.root"), "fixtures", "models");
    static final Path LLAMA = MODELS.resolve("llama");
    static final Console.Kinds FILES = new Console.Kinds(StreamKind.FILE, StreamKind.FILE, StreamKind.FILE);
    static final Console.Kinds TERMINALS =
            new Console.Kinds(StreamKind.TERMINAL, StreamKind.TERMINAL, StreamKind.TERMINAL);

    record Outcome(int exitCode, String out, String err) {
        String result() {
            assertThat(exitCode).as(err).isZero();
            return out;
        }

        JsonNode json() {
            return JsonMapper.shared().readTree(result());
        }

        /** The error is the last line, and at most the model's summary comes before it. */
        void assertFails(int expectedCode, String... words) {
            assertThat(exitCode).as(err).isEqualTo(expectedCode);
            assertThat(out).isEmpty();
            assertThat(err.lines().filter(line -> !line.contains(" kernels on ")))
                    .singleElement()
                    .asString()
                    .startsWith("lungo: ")
                    .doesNotContain("Exception")
                    .contains(words);
        }
    }

    private Cli() {}

    static Outcome lungo(Object... arguments) {
        return piping("", arguments);
    }

    static Outcome piping(String input, Object... arguments) {
        return on(FILES, new ByteArrayInputStream(input.getBytes(UTF_8)), arguments);
    }

    static Outcome on(Console.Kinds kinds, InputStream in, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exitCode = Main.run(
                new Console(in, out, new PrintStream(err, true, UTF_8), kinds),
                Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
        return new Outcome(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** Splits at spaces, and then puts the tiny Llama in place of MODEL. */
    static Object[] words(String commandLine) {
        return Stream.of(commandLine.split(" "))
                .map(word -> word.equals("MODEL") ? LLAMA : word)
                .toArray();
    }

    static int[] ints(JsonNode list) {
        return list.valueStream().mapToInt(JsonNode::intValue).toArray();
    }

    /** The id that the fixtures' tokenizer.json gives each piece. */
    static int[] ids(String... pieces) {
        JsonNode vocabulary =
                JsonMapper.shared().readTree(LLAMA.resolve("tokenizer.json")).at("/model/vocab");
        return Stream.of(pieces)
                .mapToInt(piece -> vocabulary.required(piece).intValue())
                .toArray();
    }

    static Path copyOfLlama(Path folder) throws IOException {
        Files.createDirectories(folder);
        for (String name : List.of("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")) {
            Files.copy(LLAMA.resolve(name), folder.resolve(name));
        }
        return folder;
    }

    static void replaceIn(Path file, String old, String replacement) throws IOException {
        String text = Files.readString(file);
        assertThat(text).contains(old);
        Files.writeString(file, text.replace(old, replacement));
    }
}
