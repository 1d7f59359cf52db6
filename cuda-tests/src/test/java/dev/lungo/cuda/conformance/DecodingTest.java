package dev.lungo.cuda.conformance;

import static dev.lungo.cuda.conformance.SameBitsTest.assertSameBits;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Sampler;
import dev.lungo.engine.sample.Sampling;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.models.Checkpoint;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecodingTest {
    private static final int VOCABULARY = 300;
    private static final int[] TOKENS =
            new SplittableRandom(1).ints(80, 0, VOCABULARY).toArray();

    @TempDir
    Path folder;

    @Test
    void aReplayedGraphFollowsTokensPositionsAndPages() {
        StepLimits limits = new StepLimits(64, 2, TOKENS.length, 6);
        int[][] pages = {{4, 0, 3}, {1, 5, 2}};
        try (Checkpoint checkpoint = Checkpoint.open(TinyModels.FOLDER.resolve("qwen3"));
                Program replaying = Programs.onGpu(checkpoint.network(null), limits, KvType.F16);
                Program launching = Programs.onGpu(checkpoint.network(null), limits, KvType.F16)) {
            for (Program program : List.of(replaying, launching)) {
                program.step().add(TOKENS, 0, 25, pages[0], 0);
                program.step().add(TOKENS, 0, 39, pages[1], 0);
                program.run();
            }
            Planner.Search<?> search = Programs.searches(launching, _ -> true).getFirst();
            // Both sequences cross into new pages, and they take turns to be first.
            for (int i = 0; i < 30; i++) {
                // A new choice, even of the same plan, drops the captured graphs.
                search.adopt(Programs.tags(search).getFirst());
                for (Program program : List.of(replaying, launching)) {
                    program.step().clear();
                    for (int sequence : new int[] {i % 2, 1 - i % 2}) {
                        program.step().add(TOKENS, 25 + 14 * sequence + i, 1, pages[sequence], 1);
                    }
                    program.run();
                }
                assertSameBits(
                        Programs.logits(replaying, VOCABULARY), Programs.logits(launching, VOCABULARY), "step " + i);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 5", "2, 64"})
    void theGpusRankingGivesTheTokensOfTheWholeLogits(double temperature, int topK) {
        int[] prompt = Arrays.copyOf(TOKENS, 9);
        GenerationOptions options = GenerationOptions.builder()
                .temperature(temperature)
                .topK(topK)
                .topP(1)
                .repetitionPenalty(1)
                .seed(1)
                .maxTokens(16)
                .build();
        try (LoadedModel model =
                TinyModels.load("qwen3", TinyModels.options(folder).sameBits(true), Diagnostics.NONE)) {
            int[] reply = Generation.start(model, prompt, options).await().tokens();
            assertThat(reply).hasSize(16);
            float[][] logits = TinyModels.logits(
                    model,
                    IntStream.concat(IntStream.of(prompt), IntStream.of(reply)).toArray());
            Sampler sampler = new Sampler(new Sampling(temperature, topK, 1, 0, 1, 0, 0, 1), prompt, VOCABULARY);
            assertThat(reply)
                    .isEqualTo(IntStream.range(prompt.length - 1, prompt.length - 1 + reply.length)
                            .map(position -> sampler.next(unranked(logits[position]), position))
                            .toArray());
        }
    }

    @ParameterizedTest
    @CsvSource({"qwen3, 1", "qwen3, 13", "gpt2, 13"})
    void shuffledThunksAndPoisonedPagesChangeNothing(String name, int stepTokens) {
        LoadOptions.Builder options = TinyModels.options(folder).stepTokens(stepTokens);
        int[] tokens = Arrays.copyOf(TOKENS, 39);
        try (LoadedModel model = TinyModels.load(name, options, new Diagnostics(false, true, true))) {
            assertSameBits(TinyModels.logits(model, tokens), TinyModels.logits(name, options, tokens), "shuffled");
        }
    }

    private static LogitsRow unranked(float[] logits) {
        return new LogitsRow() {
            @Override
            public float[] readAll() {
                return logits;
            }

            @Override
            public int mostLikeliest() {
                return 0;
            }

            @Override
            public void readLikeliest(int vocabulary, int count, int[] tokens, float[] values) {
                throw new UnsupportedOperationException();
            }
        };
    }
}
