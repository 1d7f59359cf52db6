package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Prompt;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.schedule.PagePool;
import dev.lungo.engine.schedule.Request;
import dev.lungo.engine.schedule.Scheduler;
import dev.lungo.engine.schedule.SeatPool;
import dev.lungo.graph.backend.Seats;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.ScriptedProgram;
import dev.lungo.tooling.Inspection;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The state of windowed and recurrent layers, which requests hold in seats and leave as snapshots. */
class SeatsTest {
    private static final Diagnostics POISON = new Diagnostics(false, false, true);
    private static final GenerationOptions GREEDY = GenerationOptions.builder()
            .maxTokens(70)
            .temperature(0)
            .logitBias(0, -100)
            .logitBias(2, -100)
            .build();

    static Stream<Arguments> models() {
        return Stream.of("qwen3.5", "qwen3.5-moe/model.gguf", "gemma4", "gpt-oss")
                .flatMap(name -> Stream.of(Arguments.of("families/" + name, 1), Arguments.of("families/" + name, 3)));
    }

    private static LoadOptions.Builder options(int ranks) {
        return LoadOptions.builder().stepTokens(40).threads(1).contextParallel(ranks);
    }

    private static int[] tokens(int seed, int count) {
        return new Random(seed).ints(count, 3, 290).toArray();
    }

    private static int[] join(int[]... parts) {
        return Stream.of(parts).flatMapToInt(Arrays::stream).toArray();
    }

    @ParameterizedTest
    @MethodSource("models")
    void aFollowUpTurnResumesFromASnapshotAndEqualsAColdRun(String name, int ranks) {
        try (LoadedModel warm = Fixtures.load(name, options(ranks), POISON);
                LoadedModel cold = Fixtures.load(name, options(ranks).prefixCache(false), Diagnostics.NONE)) {
            ToIntFunction<int[]> cachedTokens = prompt -> {
                Generation.Result result =
                        Generation.start(warm, prompt, GREEDY).await();
                assertThat(result.tokens())
                        .isEqualTo(
                                Generation.start(cold, prompt, GREEDY).await().tokens());
                return result.ending().cachedTokens();
            };
            int[] system = join(tokens(1, 70), new int[] {2});
            int[] history = join(system, tokens(2, 130));
            int[] asked = join(history, tokens(3, 4));
            int[] reply = Generation.start(warm, asked, GREEDY).await().tokens();

            assertThat(cachedTokens.applyAsInt(join(history, tokens(4, 9))))
                    .as("the reasoning is dropped")
                    .isEqualTo(192);
            assertThat(cachedTokens.applyAsInt(join(asked, reply, tokens(5, 9))))
                    .as("the reply is kept")
                    .isEqualTo(256);
            assertThat(cachedTokens.applyAsInt(join(system, tokens(6, 9))))
                    .as("another chat")
                    .isEqualTo(64);
            assertThat(cachedTokens.applyAsInt(join(Arrays.copyOf(history, 140), tokens(7, 50))))
                    .as("the first to part in the middle")
                    .isEqualTo(64);
            assertThat(cachedTokens.applyAsInt(join(Arrays.copyOf(history, 140), tokens(8, 20))))
                    .as("the second")
                    .isEqualTo(128);
        }
    }

    @ParameterizedTest
    @MethodSource("models")
    void tooFewPagesAndSeatsKeepReplies(String name, int ranks) {
        List<int[]> prompts = IntStream.range(0, 14)
                .mapToObj(i -> join(tokens(1, 70), tokens(i, 1 + 5 * i)))
                .toList();
        try (LoadedModel roomy = Fixtures.load(name, options(ranks).prefixCache(false), Diagnostics.NONE);
                LoadedModel tight =
                        Fixtures.load(name, options(ranks).context(224).cacheTokens(800), POISON)) {
            List<Generation> together = prompts.stream()
                    .map(prompt -> Generation.start(tight, prompt, GREEDY))
                    .toList();
            for (int i = 0; i < prompts.size(); i++) {
                assertThat(together.get(i).await().tokens())
                        .isEqualTo(Generation.start(
                                        roomy,
                                        prompts.get(i),
                                        GREEDY.toBuilder().speculation(false).build())
                                .await()
                                .tokens());
            }
            assertThat(tight.engine().limits().seats().count()).isBetween(1, prompts.size() - 1);
            assertThat(tight.engine().counters().preemptions).hasPositiveValue();
            assertThat(tight.engine().counters().cachedPromptTokens).hasValueGreaterThan(63);
        }
    }

    @Test
    void aUserWhoSpeaksAfterManyToolCallsStillFindsTheirLastTurn() {
        try (LoadedModel model = Fixtures.load("families/qwen3.5", options(1).parallel(1), POISON)) {
            int[] asked = tokens(1, 105);
            int[] history = asked;
            for (int turn = 0; turn < 9; turn++) {
                Prompt prompt = model.text().completion(history, GREEDY);
                prompt = new Prompt(history, prompt.form(), prompt.markers(), null, prompt.stops(), false, turn > 0);
                var _ = Generation.start(model.engine(), model.text(), prompt, GREEDY)
                        .await();
                history = join(history, tokens(turn + 2, 40));
            }

            assertThat(Generation.start(model, join(asked, tokens(20, 9)), GREEDY)
                            .await()
                            .ending()
                            .cachedTokens())
                    .isEqualTo(96);
        }
    }

    @Test
    void aWindowedLayerHoldsItsWindowAndOneStep() {
        Inspection.Memory memory = Inspection.of(
                        Fixtures.path("families/gemma3").toString(), options(1).build())
                .memory();
        // Keys and values of two heads of 16 in F16. One layer is global, and five see 11 tokens: with 40 more, those
        // can lie in 3 pages.
        long tokenBytes = 2 * 2 * 16 * 2;
        assertThat(memory.cacheBytesPerToken()).isEqualTo(tokenBytes);
        assertThat(memory.bytesPerSequence()).isEqualTo(5 * 3 * 32 * tokenBytes);
    }

    @Test
    void aRecurrentStepThatFailsIsComputedAgainFromTheStart() {
        ScriptedProgram program = new ScriptedProgram(new StepLimits(16, 2, 64, 4, new Seats(4, 0)), 10, _ -> 1);
        Scheduler scheduler = new Scheduler(
                program,
                new PagePool(4, 1, true, _ -> {}, new SeatPool(4, true, (_, _, _) -> {}, _ -> {})),
                10,
                false,
                System::nanoTime);
        for (int next : new int[] {1, 9}) {
            scheduler.submit(new Request(new int[] {2, 3, 4}, 2, new Request.Client() {
                @Override
                public void accept(Request request, int position, LogitsRow logits) {
                    if (position == 2) {
                        request.append(next);
                    } else {
                        request.finish();
                    }
                }

                @Override
                public void ended(Throwable failure) {}
            }));
        }
        program.refusedToken = 9;
        while (scheduler.step()) {}

        assertThat(program.steps).containsExactly(List.of(3, 3), List.of(4));
    }
}
