package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -v | Name a command
            fly | 'fly' is not a command
            run | MODEL
            run MODEL two words | needs quotes
            run MODEL -dash | after --
            run MODEL hi --temp warm | --temperature
            run MODEL hi --temp NaN | temperature must be
            run MODEL hi --top-p 1.5 | top-p must be
            run MODEL hi -n 0 | max-tokens must be
            run MODEL hi -t 0 | threads must be
            run MODEL hi --isa neon | avx2
            run MODEL hi --device tpu | must be cpu, cuda, or cuda:N
            run MODEL hi --device cpu:0 | not 'cpu:0'
            run MODEL hi --device cuda: | not 'cuda:'
            run MODEL hi --device cuda:-1 | not 'cuda:-1'
            run MODEL hi --device cuda:0,1 | not 'cuda:0,1'
            run MODEL hi --device cuda:99999999999 | from 0 to 9999
            run MODEL hi --device cuda --isa neon | avx2
            run MODEL hi --quantize q3 | q8_0, q4_0
            run MODEL hi --kv-type q4_0 | f32, f16, q8_0
            run MODEL hi --raw --system x | --system
            run MODEL hi -f x | not both
            run MODEL | standard input is empty
            score MODEL | --tokens
            score MODEL -f a --tokens b | either
            tokenize MODEL | --chat
            tokenize MODEL -f a --render | needs --chat
            bench MODEL -p 0 -n 0 | both tests
            bench MODEL -r 0 | -r must be
            bench MODEL --depth -1 | --depth must be
            run MODEL --cp 0 | cp must be
            run MODEL --cp-mode=spiral | ulysses
            score --tp 64 --cp 64 --file x MODEL | cp times tp
            run MODEL --tp 3 --device cuda --same-bits | tp 2 at most
            bench MODEL --check loose | strict
            bench MODEL --timeout 0 | timeout must be
            embed MODEL | --file
            embed MODEL -f - --dimensions 0 | dimensions must be
            serve | MODEL
            serve MODEL --port 65536 | --port must be
            serve MODEL MODEL | --alias
            serve MODEL -a one -a two | one --alias for each
            serve MODEL --api-key= | must not be empty
            serve MODEL --allowed-origin example.com | https://example.com
            serve MODEL --allowed-host example.com:80 | without a port
            serve MODEL --parallel 0 | parallel must be
            serve MODEL --request-timeout 0 | --request-timeout must be
            plans pin key | lungo plans pin KEY TAG
            collectives x | lungo collectives analyze
            collectives check --ranks 0 | --ranks must be
            """, quoteCharacter = '"')
    void wrongUsageIsOneLineAndExitCodeTwo(String commandLine, String words) {
        Cli.lungo(Cli.words(commandLine)).assertFails(2, words);
    }

    @Test
    void aMissingFileIsAFailure() {
        Cli.lungo("run", Cli.MODELS.resolve("absent.gguf"), "hi").assertFails(1, "absent.gguf");
        Cli.lungo(Cli.words("score MODEL -f absent.txt")).assertFails(1, "absent.txt", "no such file");
        Cli.lungo("score", Cli.LLAMA, "-f", Cli.MODELS).assertFails(1, "Cannot read " + Cli.MODELS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"trace summary a\0b", "plans merge a\0b", "run MODEL hi --profile a\0b"})
    void aNameThatNoFileCanHaveIsAFailure(String commandLine) {
        Cli.lungo(Cli.words(commandLine)).assertFails(1, "as a file's name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--verbose score MODEL -f absent", "score MODEL -f absent --verbose"})
    void verboseAddsTheStackTrace(String commandLine) {
        assertThat(Cli.lungo(Cli.words(commandLine)).err())
                .startsWith("lungo: Cannot read")
                .contains("\tat ");
    }

    @Test
    void helpNamesCommandsAndTheirFlags() {
        assertThat(Cli.lungo("--help").result())
                .contains("run", "serve", "score", "tokenize", "bench", "pull", "inspect", "doctor", "embed");
        assertThat(Cli.lungo("run", "--help").result()).contains("--min-p", "cuda:N", "--tp");
    }

    @ParameterizedTest
    @MethodSource("dev.lungo.app.CompletionCommandTest#commands")
    void theDocsNameEveryFlag(String command) throws IOException {
        String[] flags = Pattern.compile("--[a-z-]+")
                .matcher(Cli.lungo(command, "--help").result())
                .results()
                .map(flag -> "`" + flag.group())
                .toArray(String[]::new);
        assertThat(Files.readString(Path.of(System.getProperty("lungo.root"), "docs", "cli.md")))
                .contains(flags);
    }
}
