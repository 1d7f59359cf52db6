package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lungo.testing.Distributions;
import dev.lungo.testing.Npy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ScoreCommandTest {
    private static final int NPY_HEADER_BYTES = 128;
    private static final int TOKENS = 48;
    private static final Path TOKENS_FILE = Cli.LLAMA.resolve("tokens.json");

    @TempDir
    Path temp;

    @Test
    void logitsAndPerplexityAreThoseOfTransformers() throws IOException {
        Path written = temp.resolve("out.npy");
        JsonNode figures = Cli.lungo(
                        "score", Cli.LLAMA, "--tokens", TOKENS_FILE, "--kv-type", "f32", "--logits", written, "--json")
                .json();

        Path reference = Cli.LLAMA.resolve("logits.npy");
        assertThat(Files.readAllBytes(written))
                .startsWith(Arrays.copyOf(Files.readAllBytes(reference), NPY_HEADER_BYTES))
                .hasSize((int) Files.size(reference));
        double[][] expected = logSoftmax(reference);
        double[][] actual = logSoftmax(written);
        int[] tokens = Cli.ints(JsonMapper.shared().readTree(TOKENS_FILE));
        for (int i = 0; i < TOKENS; i++) {
            assertThat(actual[i]).containsExactly(expected[i], within(1e-3));
        }
        double meanLoss = IntStream.range(1, TOKENS)
                .mapToDouble(i -> -expected[i - 1][tokens[i]])
                .average()
                .orElseThrow();
        assertThat(figures.get("perplexity").doubleValue()).isCloseTo(Math.exp(meanLoss), withinPercentage(0.01));
        assertThat(temp.toFile().list()).containsExactly("out.npy");
    }

    @Test
    void divergenceIsMeasuredFromTheOtherModel() throws IOException {
        Path model = Cli.MODELS.resolve("llama-tied");
        Path other = Cli.MODELS.resolve("qwen3");
        Path tokens = other.resolve("tokens.json");
        Path written = temp.resolve("out.npy");
        JsonNode figures = Cli.lungo(
                        "score", model, "--tokens", tokens, "--against", other, "--logits", written, "--json")
                .json();

        float[][] p = Npy.matrix(other.resolve("logits.npy"));
        float[][] q = Npy.matrix(written);
        assertThat(figures.get("kl_divergence").doubleValue())
                .isCloseTo(Distributions.meanKl(p, q), withinPercentage(0.1));
        assertThat(Distributions.meanKl(q, p)).isNotCloseTo(Distributions.meanKl(p, q), withinPercentage(1));
    }

    @Test
    void quantisingAppliesToTheFirstModelOnly() throws IOException {
        Path written = temp.resolve("out.npy");
        JsonNode figures = Cli.lungo(
                        "score",
                        Cli.LLAMA,
                        "--tokens",
                        TOKENS_FILE,
                        "--against",
                        Cli.LLAMA,
                        "--quantize",
                        "q4_0",
                        "--logits",
                        written,
                        "--json")
                .json();

        double[][] p = logSoftmax(Cli.LLAMA.resolve("logits.npy"));
        double[][] q = logSoftmax(written);
        long agreements = IntStream.range(0, TOKENS)
                .filter(i -> likeliest(p[i]) == likeliest(q[i]))
                .count();
        assertThat(agreements).isBetween(1L, TOKENS - 1L);
        assertThat(figures.get("top1_agreement").doubleValue()).isEqualTo((double) agreements / TOKENS);
    }

    @Test
    void aTextScoresAsItsIdsDo() {
        assertThat(Cli.piping("x1y", Cli.words("score MODEL -f -")).result())
                .contains("perplexity")
                .isEqualTo(Cli.piping(Arrays.toString(Cli.ids("x", "1", "y")), Cli.words("score MODEL --tokens -"))
                        .result());
    }

    @Test
    void aLateFailureLeavesTheEarlierFileAlone() throws IOException {
        Path written = Files.writeString(temp.resolve("out.npy"), "earlier");
        Cli.lungo(
                        "score",
                        Cli.LLAMA,
                        "--tokens",
                        TOKENS_FILE,
                        "--logits",
                        written,
                        "--against",
                        Cli.MODELS.resolve("qwen3"))
                .assertFails(1, "vocabularies differ", "320", "300");
        assertThat(written).hasContent("earlier");
        assertThat(temp.toFile().list()).containsExactly("out.npy");
    }

    @Test
    void vocabulariesOfOneSizeMayStillDiffer() throws IOException {
        Path other = Cli.copyOfLlama(temp);
        Cli.replaceIn(other.resolve("tokenizer.json"), "\"x\":", "\"swap\":");
        Cli.replaceIn(other.resolve("tokenizer.json"), "\"z\":", "\"x\":");
        Cli.replaceIn(other.resolve("tokenizer.json"), "\"swap\":", "\"z\":");
        Cli.piping("xyz", "score", Cli.LLAMA, "-f", "-", "--against", other).assertFails(1, "different ids");
    }

    @Test
    void aTextLongerThanTheContextIsNeverCut() {
        Cli.lungo("score", Cli.LLAMA, "--tokens", TOKENS_FILE, "-c", 47).assertFails(1, "48", "47");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "[] | no tokens",
                "[5] | two tokens",
                "[5, 320] | 0 to 319",
                "[5, 1.5] | item 1 is 1.5",
                "[5, 4294967301] | list of token ids",
                "null | list of token ids",
                "[5, | not valid JSON"
            })
    void badIdsAreRefused(String ids, String words) {
        Cli.piping(ids, Cli.words("score MODEL --tokens -")).assertFails(1, words);
    }

    private static double[][] logSoftmax(Path npy) throws IOException {
        return Stream.of(Npy.matrix(npy)).map(Distributions::logSoftmax).toArray(double[][]::new);
    }

    private static int likeliest(double[] row) {
        return IntStream.range(0, row.length)
                .reduce((a, b) -> row[b] > row[a] ? b : a)
                .orElseThrow();
    }
}
