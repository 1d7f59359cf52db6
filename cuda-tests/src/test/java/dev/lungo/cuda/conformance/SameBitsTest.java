package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cpu.conformance.TestWeight.Fill;
import dev.lungo.cuda.conformance.ProductCase.Added;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Tuning;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.TuneOutcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** With same bits, a request's logits depend on its tokens alone. */
class SameBitsTest {
    private static final Diagnostics POISON = new Diagnostics(false, false, true);
    /** Into a third tile of keys. */
    private static final int[] TOKENS =
            new SplittableRandom(1).ints(135, 0, 300).toArray();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"mistral, f32, f32", "qwen3, bf16, f16", "qwen3, q4_0, q8_0"})
    void aModelGivesTheSameBitsHoweverItIsRun(String name, String weights, String cache) throws IOException {
        String model =
                weights.equals("bf16") ? TinyModels.withBfloats(name, folder).toString() : name;
        Supplier<LoadOptions.Builder> options = () -> {
            LoadOptions.Builder builder =
                    TinyModels.options(folder).sameBits(true).kvType(cache);
            return weights.startsWith("q") ? builder.quantize(weights) : builder;
        };
        float[][] expected = TinyModels.logits(model, options.get(), TOKENS);
        assertThat(Stream.of(expected).map(row -> row[0]).distinct()).hasSize(TOKENS.length);
        for (int stepTokens : new int[] {1, 7}) {
            try (LoadedModel loaded = TinyModels.load(model, options.get().stepTokens(stepTokens), POISON)) {
                assertSameBits(TinyModels.logits(loaded, TOKENS), expected, "steps of " + stepTokens);
            }
        }
        try (LoadedModel loaded = TinyModels.load(model, options.get().stepTokens(32), POISON)) {
            assertSameBits(TinyModels.logits(loaded, TOKENS), expected, "before tuning");
            assertThat(Tuning.run(loaded, Duration.ofMinutes(5), TuningScope.MISSED, (_, _, _, _) -> {}))
                    .isTrue();
            assertThat(loaded.program().plans().statistics().searches()).isPositive();
            assertSameBits(TinyModels.logits(loaded, TOKENS), expected, "after tuning");
            assertSameBits(inACrowd(loaded), expected, "among other requests");
        }
    }

    /** The tiny models' rows are one chunk long, so the order of their sums could hardly differ. */
    @ParameterizedTest
    @EnumSource(names = {"F32", "BF16", "Q4_0"})
    void everyAdmittedPlanSumsLongRowsInOneOrder(ElementType type) {
        TestWeight weight = ProductPlans.weight(type, 64, 1200, Fill.RANDOM);
        Network network = ProductCase.of(weight, Added.RESIDUAL).network();
        float[][] expected = new float[0][];
        for (int tokens : new int[] {66, 17, 7, 1}) {
            ProgramOptions options = Programs.options(Programs.oneSequenceOf(tokens), null, PlanMode.HEURISTIC, true);
            try (Program program = Programs.onGpu(network, options)) {
                int[] ids = IntStream.range(0, tokens).toArray();
                float[][] first = Programs.run(program, ids, weight.rows());
                expected = expected.length == 0 ? first : Arrays.copyOf(expected, tokens);
                assertSameBits(first, expected, "untuned");
                Planner.Search<?> search = Programs.searches(program, _ -> true).getFirst();
                assertThat(search.run(Duration.ofMinutes(5))).isNotEqualTo(TuneOutcome.OUT_OF_TIME);
                assertSameBits(Programs.run(program, ids, weight.rows()), expected, "the winner of " + search.key());
                for (Candidate<?> candidate : search.candidates()) {
                    // The library's algorithms are admitted only by a search.
                    if (candidate.deterministic() && !candidate.tag().startsWith("cublaslt")) {
                        search.adopt(candidate.tag());
                        assertSameBits(Programs.run(program, ids, weight.rows()), expected, candidate.tag());
                    }
                }
            }
        }
    }

    static void assertSameBits(float[][] actual, float[][] expected, String how) {
        assertThat(actual.length).isEqualTo(expected.length);
        for (int row = 0; row < expected.length; row++) {
            assertThat(Arrays.mismatch(actual[row], expected[row]))
                    .as("%s, row %d: the first element that differs", how, row)
                    .isEqualTo(-1);
        }
    }

    /** The others have other lengths, and are prompts in some steps and decodes in others. */
    private static float[][] inACrowd(LoadedModel model) {
        Engine engine = model.engine();
        Reader reader = new Reader(model.program());
        GenerationOptions options =
                GenerationOptions.builder().temperature(0).maxTokens(8).build();
        // Queued from the engine's own thread, they are all there when the next step is packed.
        List<Generation> others = engine.betweenSteps(() -> {
            List<Generation> started = IntStream.range(0, 5)
                    .mapToObj(i -> Generation.start(model, Arrays.copyOfRange(TOKENS, i, 2 + 9 * i), options))
                    .toList();
            engine.submit(new Request(TOKENS, 0, reader));
            return started;
        });
        reader.ending.join();
        others.forEach(Generation::await);
        assertThat(reader.mostSequences).isGreaterThan(2);
        return reader.rows;
    }

    /** Keeps the logits of {@link #TOKENS}. The engine's thread fills it in, until its ending. */
    private static final class Reader implements Request.Client {
        private final Program program;
        private final float[][] rows = new float[TOKENS.length][];
        private final CompletableFuture<Boolean> ending = new CompletableFuture<>();
        private int mostSequences;

        Reader(Program program) {
            this.program = program;
        }

        @Override
        public void accept(Request request, int position, LogitsRow logits) {
            rows[position] = logits.readAll().clone();
            mostSequences = Math.max(mostSequences, program.step().sequences());
            if (position == rows.length - 1) {
                request.finish();
            }
        }

        @Override
        public void ended(@Nullable Throwable failure) {
            if (failure == null) {
                ending.complete(true);
            } else {
                ending.completeExceptionally(failure);
            }
        }
    }
}
