package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.engine.Checkpoints;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.parallel.Sharding;
import dev.lungo.graph.weights.Weight;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.hub.Need;
import dev.lungo.testing.Distributions;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Logits;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks as threads, against one rank, which other tests hold to {@code transformers}. */
class RanksTest {
    private static final Diagnostics HARSH = new Diagnostics(true, true, true);

    /** Such as "cp 2 ring tp 2". */
    private static LoadOptions.Builder ranks(String text) {
        LoadOptions.Builder options = LoadOptions.builder().threads(1);
        for (Iterator<String> words = List.of(text.split(" ")).iterator(); words.hasNext(); ) {
            String word = words.next();
            var _ = switch (word) {
                case "cp" -> options.contextParallel(Integer.parseInt(words.next()));
                case "tp" -> options.tensorParallel(Integer.parseInt(words.next()));
                case "ring", "ulysses" -> options.cpMode(word);
                case "off", "strict" -> options.collectiveCheck(word);
                case "scalar", "vector" -> options.isa(word);
                case "q8_0", "q4_0" -> options.quantize(word);
                default -> options.kvType(word.substring("kv-".length()));
            };
        }
        return options;
    }

    private static LoadOptions.Builder alone(String text) {
        return ranks(text).contextParallel(1).tensorParallel(1);
    }

    private static int[] tokens(int count) {
        return new Random(count).ints(count, 3, 290).toArray();
    }

    private static float[][] logits(
            String model, LoadOptions.Builder options, Diagnostics diagnostics, int... lengths) {
        String name = model.equals("real")
                ? Fixtures.SMOLLM2
                : Fixtures.path("models/" + model).toString();
        try (LoadedModel loaded = LoadedModel.load(name, options.build(), diagnostics)) {
            int[] real = model.equals("real")
                    ? loaded.text().encode("The river runs past the old mill, and on to the sea. ".repeat(9), true)
                    : null;
            return Arrays.stream(lengths)
                    .boxed()
                    .flatMap(length ->
                            Stream.of(Logits.of(loaded, real == null ? tokens(length) : Arrays.copyOf(real, length))))
                    .toArray(float[][]::new);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "llama, cp 2",
        "llama, cp 4 ulysses strict",
        "qwen3, cp 2 q4_0 kv-q8_0",
        "mistral, cp 2 ulysses off",
        "gpt2, cp 4",
        "llama, cp 2 scalar",
        "mixed-types/model.gguf, cp 2 ulysses",
        "../families/qwen3.5, cp 2",
        "../families/qwen3.5-moe/model.gguf, cp 2",
        "../families/gemma4, cp 2",
        "../families/gpt-oss, cp 4 ulysses",
        "../families/qwen3-moe, cp 2 q8_0",
        "real, cp 3"
    })
    void ulyssesGivesTheSameBits(String model, String setting) {
        assertThat(logits(model, ranks(setting).stepTokens(40), Diagnostics.NONE, 1, 3, 60))
                .isDeepEqualTo(logits(model, alone(setting), Diagnostics.NONE, 1, 3, 60));
    }

    @ParameterizedTest
    @CsvSource({
        "llama, cp 2 ring, 500",
        "llama, cp 3, 500",
        "qwen3, cp 4 strict, 300",
        "mistral, cp 3, 200",
        "qwen2-window, cp 2, 200",
        "gpt2, cp 3, 60",
        "mistral, cp 2 scalar, 100",
        "llama, cp 2 ring vector, 100",
        "llama, tp 2, 100",
        "llama, tp 3, 100",
        "llama-tied, tp 2 off, 100",
        "llama-biases, tp 2, 100",
        "qwen3, tp 4, 100",
        "gpt2, tp 3, 60",
        "llama, cp 2 tp 2, 100",
        "qwen3, cp 2 ulysses tp 2, 100",
        "../families/qwen3.5, tp 2, 100",
        "../families/qwen3.5-moe, tp 3, 100",
        "../families/qwen3.5-moe/model.gguf, tp 2, 100",
        "../families/qwen3.5-moe/model.gguf, cp 3, 200",
        "../families/gemma3, cp 3, 500",
        "../families/gemma3, tp 2, 200",
        "../families/gemma4, cp 2 ring tp 2, 300",
        "../families/gemma4-moe, tp 2, 100",
        "../families/gpt-oss, cp 3, 300",
        "../families/gpt-oss, tp 2, 100",
        "../families/mixtral, cp 2 tp 2, 100",
        "../families/phi3, tp 2, 100",
        "../families/granite, tp 2, 100",
        "real, cp 2, 100",
        "real, cp 4, 100",
        "real, tp 2, 100",
        "real, tp 4, 100",
        "real, cp 2 tp 2, 100"
    })
    void ringAndTensorRanksAgreeWithinRounding(String model, String setting, int length) {
        float[][] actual = logits(model, ranks(setting + " kv-f32").stepTokens(70), Diagnostics.NONE, 1, 2, length);
        assertThat(Distributions.meanKl(
                        logits(model, alone(setting + " kv-f32"), Diagnostics.NONE, 1, 2, length), actual))
                .isLessThan(model.equals("real") ? 2e-4 : 1e-8);
    }

    /** A sum that is rounded otherwise can move an input to its next 8-bit level, so the limit is that of quantised inputs. */
    @ParameterizedTest
    @CsvSource({"llama, tp 2 q8_0", "qwen3, tp 2 q4_0", "real, tp 2 q8_0", "real, tp 3 q4_0"})
    void quantisedWeightsAreCutBetweenBlocks(String model, String setting) {
        assertThat(Distributions.meanKl(
                        logits(model, alone(setting), Diagnostics.NONE, 100),
                        logits(model, ranks(setting), Diagnostics.NONE, 100)))
                .isLessThan(6e-3);
    }

    /** Free pages hold NaN, padding holds another token, and thunks run in random orders within guarded ranges. */
    @ParameterizedTest
    @ValueSource(strings = {"cp 2", "cp 3", "cp 2 ring tp 2"})
    void neitherPaddingNorOrderNorBatchChangesABit(String setting) {
        int[] tokens = tokens(150);
        try (LoadedModel plain = Fixtures.load("models/llama", ranks(setting), Diagnostics.NONE);
                LoadedModel harsh = Fixtures.load(
                        "models/llama", ranks(setting).stepTokens(37).context(256), HARSH)) {
            assertThat(Logits.checksumsInACrowd(harsh, tokens)).isEqualTo(Logits.checksums(plain, tokens));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cp 2", "cp 3", "tp 2"})
    void sharedPrefixesPreemptionAndDraftsKeepReplies(String setting) {
        GenerationOptions greedy =
                GenerationOptions.builder().maxTokens(70).temperature(0).build();
        List<int[]> prompts = IntStream.range(0, 6)
                .mapToObj(i -> IntStream.concat(Arrays.stream(tokens(70)), Arrays.stream(tokens(1 + 9 * i)))
                        .toArray())
                .toList();
        try (LoadedModel roomy = Fixtures.load("models/llama", ranks(setting).prefixCache(false), Diagnostics.NONE);
                LoadedModel tight = Fixtures.load(
                        "models/llama",
                        ranks(setting).context(192).cacheTokens(280).stepTokens(48),
                        new Diagnostics(false, false, true))) {
            List<Generation> together = prompts.stream()
                    .map(prompt -> Generation.start(tight, prompt, greedy))
                    .toList();
            for (int i = 0; i < prompts.size(); i++) {
                assertThat(together.get(i).await().tokens())
                        .isEqualTo(Generation.start(
                                        roomy,
                                        prompts.get(i),
                                        greedy.toBuilder().speculation(false).build())
                                .await()
                                .tokens());
            }
            assertThat(tight.engine().counters().cachedPromptTokens).hasValueGreaterThan(63);
            assertThat(tight.engine().counters().preemptions).hasPositiveValue();
        }
    }

    @Test
    void eachRankHoldsItsShareOfTheWeightsAndTheCache() {
        try (Checkpoint checkpoint = Checkpoints.open(Fixtures.SMOLLM2, Need.WEIGHTS, LoadOptions.defaults())) {
            Network whole = checkpoint.network(null);
            long bytes = whole.weights().stream().mapToLong(Weight::bytes).sum();
            for (int rank = 0; rank < 3; rank++) {
                assertThat(Sharding.of(whole, 1, null, 3).part(whole, rank).weights().stream()
                                .mapToLong(Weight::bytes)
                                .sum())
                        .isBetween(bytes / 3 - 200_000, bytes / 3 + 200_000);
                assertThat(Sharding.of(whole, 3, null, 1).part(whole, rank).states())
                        .allMatch(state -> state.heads() == 1);
            }
            assertThat(Sharding.of(whole, 2, null, 1).stripes()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"cp 3 ulysses, Use cp-mode ring", "tp 5, tp 5 is too many", "tp 4 q8_0, can be cut only every 2"})
    void whatCannotBeDividedIsRefusedAndLeavesNoThread(String setting, String words) throws InterruptedException {
        assertThatThrownBy(() ->
                        Lungo.load(Fixtures.path("models/llama"), ranks(setting).build()))
                .isInstanceOf(LungoException.class)
                .hasMessageContaining(words);
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            assertThat(!thread.getName().contains("rank") || thread.join(Duration.ofSeconds(30)))
                    .as(thread.getName())
                    .isTrue();
        }
    }

    @Test
    void aRankThatFailsStopsTheModelWithItsName() {
        try (Model model =
                Lungo.load(Fixtures.path("models/llama"), ranks("tp 2").build())) {
            Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals("lungo-engine-rank-1"))
                    .forEach(Thread::interrupt);
            for (int call = 0; call < 2; call++) {
                assertThatThrownBy(() -> model.chat("Hi")).hasMessageContaining("rank 1 aborted");
            }
        }
    }
}
