package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.GenerationOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class RunCommandTest {
    @TempDir
    Path temp;

    @Test
    void theStreamedTextIsTheJsonText() {
        JsonNode reply = Cli.lungo(Cli.words("run MODEL hi -n 20 --json")).json();
        assertThat(reply.propertyNames())
                .containsExactly("text", "tokens", "prompt_tokens", "finish_reason", "timings");
        assertThat(reply.get("tokens")).hasSize(20);
        assertThat(reply.get("finish_reason").asString()).isEqualTo("length");

        Cli.Outcome streamed = Cli.lungo(Cli.words("run MODEL hi -n 20"));
        assertThat(streamed.result()).isEqualTo(reply.get("text").asString() + "\n");
        assertThat(streamed.err()).hasLineCount(2).contains("kernels", "reply: 20 tokens");
    }

    @Test
    void eachSamplingFlagReachesTheEngine() {
        Map<String, Consumer<GenerationOptions.Builder>> flags = Map.of(
                "--temperature 5", options -> options.temperature(5),
                "--seed 8", options -> options.seed(8),
                "--top-k 2", options -> options.topK(2),
                "--top-p 0.3", options -> options.topP(0.3),
                "--min-p 0.5", options -> options.minP(0.5),
                "--repeat-penalty 3", options -> options.repetitionPenalty(3),
                "--presence-penalty -2", options -> options.presencePenalty(-2),
                "--frequency-penalty -2", options -> options.frequencyPenalty(-2));
        try (Model model = Lungo.load(Cli.LLAMA)) {
            int[] plain = model.chat("hi", sampled().build()).tokens();
            flags.forEach((flag, setting) -> {
                GenerationOptions.Builder options = sampled();
                setting.accept(options);
                JsonNode reply = Cli.lungo(Cli.words("run MODEL hi --json -n 60 --temp 2 -s 7 " + flag))
                        .json();
                assertThat(Cli.ints(reply.get("tokens")))
                        .as(flag)
                        .isEqualTo(model.chat("hi", options.build()).tokens())
                        .isNotEqualTo(plain);
            });
        }
    }

    @Test
    void speculationIsOnUnlessSwitchedOffAndLeavesTheReplyAlone() {
        // Negative penalties make the model repeat itself.
        String command = "run MODEL hi --json -n 60 --frequency-penalty -2 --presence-penalty -2";
        JsonNode with = Cli.lungo(Cli.words(command)).json();
        JsonNode without = Cli.lungo(Cli.words(command + " --no-speculation")).json();
        assertThat(Cli.ints(with.get("tokens"))).isEqualTo(Cli.ints(without.get("tokens")));
        assertThat(with.at("/timings/accepted_tokens").asInt())
                .isPositive()
                .isLessThanOrEqualTo(with.at("/timings/drafted_tokens").asInt());
        assertThat(without.at("/timings/drafted_tokens").asInt()).isZero();
        assertThat(without.at("/timings/accepted_tokens").asInt()).isZero();
    }

    @Test
    void aStopStringEndsTheReplyAndMayLookLikeAFlag() {
        String whole = Cli.lungo(Cli.words("run MODEL hi -n 20")).result();
        String stop = whole.substring(8, 12);
        JsonNode reply = Cli.lungo("run", Cli.LLAMA, "hi", "--json", "--stop", stop, "--stop", "--raw", "--stop", "---")
                .json();
        assertThat(reply.get("text").asString()).isEqualTo(whole.substring(0, whole.indexOf(stop)));
        assertThat(reply.get("finish_reason").asString()).isEqualTo("stop");
    }

    @Test
    void aPromptStaysText() throws IOException {
        String atFile = "@" + Files.writeString(temp.resolve("arguments"), "--help");
        assertThat(prompt("", atFile)).isEqualTo(prompt(atFile)).startsWith(Cli.ids("@"));
        assertThat(prompt("", "\"x\"")).isEqualTo(Cli.ids("\"", "x", "\""));
        assertThat(prompt("", "${x}")).isEqualTo(Cli.ids("$", "{", "x", "}"));
        assertThat(prompt("", "--", "-n")).isEqualTo(Cli.ids("-", "n"));
    }

    @Test
    void aPromptFromAPipeOrAFileLosesOnlyItsByteOrderMark() throws IOException {
        assertThat(prompt("\ufeffx\n")).isEqualTo(Cli.ids("x", "Ċ"));
        assertThat(prompt("", "-f", Files.writeString(temp.resolve("p"), "\ufeffx\n")))
                .isEqualTo(Cli.ids("x", "Ċ"));
    }

    @Test
    void theSystemMessageAndTheGivenTemplateMakeThePrompt() throws IOException {
        Path template = Files.writeString(
                temp.resolve("t.jinja"), "\ufeff{% for m in messages %}{{ m.role[0] }}{{ m.content }}{% endfor %}");
        JsonNode reply = Cli.lungo(
                        "run", Cli.LLAMA, "2", "--system", "1", "--chat-template", template, "-n", 1, "--json")
                .json();
        assertThat(Cli.ints(reply.get("prompt_tokens"))).isEqualTo(Cli.ids("s", "1", "u", "2"));
        assertThat(reply.at("/timings/decode_tokens_per_second").isNull()).isTrue();
    }

    @Test
    void aTerminalGetsNoControlCharacters() {
        Object[] arguments = Cli.words("run MODEL hi -n 100");
        String control = "[\\p{Cc}&&[^\n\t]]";
        assertThat(Cli.lungo(arguments).result()).containsPattern(control);
        assertThat(Cli.on(Cli.TERMINALS, InputStream.nullInputStream(), arguments)
                        .result())
                .doesNotContainPattern(control)
                .contains("\\u00");
    }

    @ParameterizedTest
    @CsvSource({"PIPE, 0, 1", "FILE, 1, 2"})
    void aClosedPipeEndsQuietlyButAFullDiskFails(StreamKind kind, int exitCode, int errorLines) throws IOException {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console console = new Console(
                InputStream.nullInputStream(),
                closed,
                new PrintStream(err, true, UTF_8),
                new Console.Kinds(kind, kind, kind));
        assertThat(Main.run(console, "run", Cli.LLAMA.toString(), "hi")).isEqualTo(exitCode);
        assertThat(err.toString(UTF_8)).hasLineCount(errorLines);
    }

    private static GenerationOptions.Builder sampled() {
        return GenerationOptions.builder().maxTokens(60).temperature(2).seed(7);
    }

    private static int[] prompt(String piped, Object... arguments) {
        Object[] all = Stream.concat(Stream.of(Cli.words("run MODEL --raw --json -n 1")), Stream.of(arguments))
                .toArray();
        return Cli.ints(Cli.piping(piped, all).json().get("prompt_tokens"));
    }

    @Test
    void aSchemaHoldsTheReply(@TempDir Path folder) throws IOException {
        Path schema = Files.writeString(folder.resolve("schema.json"), "\ufeff{\"enum\": [\"é\", 17]}\r\n");
        assertThat(Cli.lungo("run", Cli.LLAMA, "hi", "--schema", schema).result())
                .isIn("\"é\"\n", "17\n");
        Files.writeString(schema, "{\"items\": {\"not\": {}}}");
        Cli.lungo("run", Cli.LLAMA, "hi", "--schema", schema).assertFails(1, "schema.json", "#/items/not");
    }
}
