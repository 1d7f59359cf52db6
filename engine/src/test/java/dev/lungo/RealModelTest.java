package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.Distributions;
import dev.lungo.testing.Fixtures;
import dev.lungo.tooling.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real models, fetched by Lungo's own hub client, against stored results from {@code transformers}. */
class RealModelTest {
    /**
     * The fixtures keep each position's 64 likeliest tokens, and the rest count as one outcome. That can only shrink
     * the divergence, so {@code tools/check_accuracy.py} also measures it over the whole vocabulary.
     */
    @ParameterizedTest
    @CsvSource({"HuggingFaceTB/SmolLM2-135M-Instruct, real/smollm2-135m", "openai-community/gpt2, real/gpt2"})
    void predictionsOverProseMatchTheReference(String name, String fixture) throws IOException {
        int[] tokens = Fixtures.tokens(fixture);
        float[][] likeliest = Fixtures.matrix(fixture + "/likeliest.npy");
        float[][] expected = Fixtures.matrix(fixture + "/log-probabilities.npy");
        double[] divergence = new double[tokens.length];
        // A position that is never scored must not count as a perfect one.
        Arrays.fill(divergence, Double.NaN);
        try (Workbench model = Workbench.load(name, LoadOptions.defaults())) {
            assertThat(model.tokenize(Files.readString(Fixtures.path("real/prose.txt"))))
                    .startsWith(tokens);
            model.score(
                    tokens,
                    (at, logits) ->
                            divergence[at] = divergence(likeliest[at], expected[at], Distributions.logSoftmax(logits)));
        }
        assertThat(Arrays.stream(divergence).average().orElseThrow()).isLessThan(2e-4);
    }

    @Test
    void theShortCaseAnswersSensibly() {
        try (Model model = Lungo.load(Fixtures.SMOLLM2)) {
            Reply reply = model.chat("What is the capital of France?");
            assertThat(reply.text()).contains("Paris").doesNotContain("<|im_end|>");
            assertThat(reply.finishReason()).isEqualTo(FinishReason.STOP);
        }
    }

    private static double divergence(float[] ids, float[] expected, double[] actual) {
        double sum = 0;
        double expectedRest = 1;
        double actualRest = 1;
        for (int i = 0; i < ids.length; i++) {
            sum += Math.exp(expected[i]) * (expected[i] - actual[(int) ids[i]]);
            expectedRest -= Math.exp(expected[i]);
            actualRest -= Math.exp(actual[(int) ids[i]]);
        }
        // Below this the rest is the rounding of the stored floats.
        return expectedRest < 1e-6 ? sum : sum + expectedRest * Math.log(expectedRest / actualRest);
    }
}
