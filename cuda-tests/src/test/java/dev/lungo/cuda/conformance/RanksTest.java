package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.cuda.CudaBackend;
import dev.lungo.cuda.driver.DriverFunction;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Tuning;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.testing.Distributions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Models on several GPUs, with threads as ranks. */
class RanksTest {
    private static final GenerationOptions GREEDY = GenerationOptions.builder()
            .temperature(0)
            .maxTokens(6)
            .speculation(false)
            .build();

    @TempDir
    Path folder;

    @BeforeEach
    void offerFourGpus() {
        if (TestGpu.isStandIn()) {
            StandIn.set(StandIn.Setting.DEVICES, 4);
        }
    }

    @AfterEach
    void reset() {
        if (TestGpu.isStandIn()) {
            StandIn.reset();
        }
    }

    private LoadOptions.Builder ranks(int cp, String mode, int tp) {
        // The stand-in compiles kernels slowly, and one rank at a time.
        return TinyModels.options(folder)
                .contextParallel(cp)
                .cpMode(mode)
                .tensorParallel(tp)
                .collectiveTimeout(Duration.ofMinutes(5));
    }

    private void assertMatchesTransformers(String name, LoadOptions.Builder options) throws IOException {
        try (LoadedModel model =
                TinyModels.load(name, options.kvType("f32").context(128), new Diagnostics(true, true, true))) {
            assertThat(TinyModels.meanKl(name, TinyModels.logits(model, TinyModels.tokens(name))))
                    .isLessThan(1e-5);
        }
    }

    @ParameterizedTest
    @Tag("two-gpus")
    @CsvSource({
        "llama, 2, ulysses, 1, 19",
        "mistral, 2, ring, 1, 19",
        "qwen3, 2, ring, 1, 1",
        "llama-biases, 1, ring, 2, 19",
        "llama-tied, 1, ring, 2, 1",
        "gpt2, 2, ulysses, 1, 19"
    })
    void twoRanksMatchTransformers(String name, int cp, String mode, int tp, int stepTokens) throws IOException {
        assertMatchesTransformers(name, ranks(cp, mode, tp).stepTokens(stepTokens));
    }

    @ParameterizedTest
    @Tag("stand-in")
    @CsvSource({
        "llama, 4, ulysses, 1, step, 3",
        "llama, 1, ring, 3, off, 19",
        "qwen3, 2, ulysses, 2, strict, 1",
        "../families/gemma4, 2, ring, 2, step, 19"
    })
    void moreRanksMatchTransformers(String name, int cp, String mode, int tp, String check, int stepTokens)
            throws IOException {
        assertMatchesTransformers(
                name, ranks(cp, mode, tp).collectiveCheck(check).stepTokens(stepTokens));
    }

    /** Deep enough for several tiles, shares of keys and turns of the ring, with a window that hides whole pages. */
    @ParameterizedTest
    @Tag("two-gpus")
    @CsvSource({"mistral, 150", "llama, 7"})
    void aRingOfMatrixKernelsMatchesTheCpu(String name, int stepTokens) {
        int[] tokens = new Random(1).ints(200, 3, 290).toArray();
        float[][] expected = TinyModels.logits(name, LoadOptions.builder().isa("scalar"), tokens);
        assertThat(Distributions.meanKl(
                        expected, TinyModels.logits(name, ranks(2, "ring", 1).stepTokens(stepTokens), tokens)))
                .isLessThan(2e-4);
    }

    @Test
    @Tag("two-gpus")
    void ulyssesWithSameBitsGivesOneGpusBits() throws IOException {
        int[] tokens = TinyModels.tokens("llama");
        assertThat(TinyModels.logits(
                        "llama", ranks(2, "ulysses", 1).sameBits(true).stepTokens(19), tokens))
                .isDeepEqualTo(TinyModels.logits(
                        "llama", TinyModels.options(folder).sameBits(true).stepTokens(19), tokens));
    }

    @Test
    @Tag("stand-in")
    void batchedRepliesAreOneGpusAlsoAfterRankZeroAloneHasBeenTuned() {
        Map<String, Long> before = StandIn.live();
        List<List<Integer>> expected;
        try (LoadedModel alone =
                TinyModels.load("llama", TinyModels.options(folder).kvType("f32"), Diagnostics.NONE)) {
            expected = replies(alone);
        }
        try (LoadedModel model =
                TinyModels.load("llama", ranks(2, "ring", 1).kvType("f32").prefixCache(false), Diagnostics.NONE)) {
            long replays = StandIn.calls(DriverFunction.cuGraphLaunch);
            assertThat(replies(model)).isEqualTo(expected);
            assertThat(StandIn.calls(DriverFunction.cuGraphLaunch)).isGreaterThan(replays);
            assertThat(StandIn.live().get("events")).isGreaterThan(before.get("events"));
            assertThat(Tuning.run(model, Duration.ofMinutes(5), TuningScope.MISSED, (_, _, _, _) -> {}))
                    .isTrue();
            assertThat(replies(model)).isEqualTo(expected);
        }
        assertThat(StandIn.live()).isEqualTo(before);
    }

    private static List<List<Integer>> replies(LoadedModel model) {
        return IntStream.of(40, 1, 18)
                .mapToObj(length -> Generation.start(
                        model, new Random(length).ints(length, 3, 290).toArray(), GREEDY))
                .toList()
                .stream()
                .map(reply -> IntStream.of(reply.await().tokens()).boxed().toList())
                .toList();
    }

    @ParameterizedTest
    @Tag("stand-in")
    @CsvSource({"cuLaunchKernelEx, 2", "cuGraphLaunch, 3"})
    void aRankThatFailsInAStepFreesTheOtherAndLeavesNothing(DriverFunction function, int nth) {
        Map<String, Long> before = StandIn.live();
        try (LoadedModel model = TinyModels.load("llama", ranks(1, "ring", 2).kvType("f32"), Diagnostics.NONE)) {
            StandIn.fail(function, nth, 999);
            assertThatThrownBy(() -> replies(model)).hasMessageContainingAll("The ranks have failed", function.name());
        }
        assertThat(StandIn.live()).isEqualTo(before);
    }

    @Test
    @Tag("stand-in")
    void aCaptureThatFailsOnOneRankLeavesAllToLaunch() throws IOException {
        StandIn.fail(DriverFunction.cuGraphInstantiateWithFlags, 1, 2);
        long replays = StandIn.calls(DriverFunction.cuGraphLaunch);
        assertMatchesTransformers("llama", ranks(2, "ulysses", 1).stepTokens(3));
        assertThat(StandIn.calls(DriverFunction.cuGraphLaunch)).isEqualTo(replays);
    }

    @Test
    @Tag("two-gpus")
    void aTraceHasEachGpusCollectivesUnderTheirThunks() throws IOException {
        ByteArrayOutputStream trace = new ByteArrayOutputStream();
        try (LoadedModel model = TinyModels.load("llama", ranks(1, "ring", 2).kvType("f32"), Diagnostics.NONE);
                DirectCapture capture = Profiler.global().configure(CaptureRequest.parse(""))) {
            capture.start();
            Generation.start(model, new int[] {5, 6, 7}, GREEDY).await();
            capture.write(trace);
        }
        List<JsonNode> events = JsonMapper.shared()
                .readTree(trace.toByteArray())
                .get("traceEvents")
                .valueStream()
                .toList();
        Map<Long, String> thunks = new HashMap<>();
        events.stream()
                .filter(event -> event.path("cat").asString("").equals("cpu_op"))
                .forEach(event -> thunks.put(event.at("/args/External id").asLong(), event.toString()));
        List<JsonNode> collectives = events.stream()
                .filter(event -> event.path("cat").asString("").equals("kernel")
                        && event.get("name").asString().startsWith("nccl"))
                .toList();
        assertThat(collectives)
                .anyMatch(kernel -> kernel.get("args").has("graph node"))
                .allSatisfy(kernel -> assertThat(
                                thunks.get(kernel.at("/args/External id").asLong()))
                        .containsAnyOf(".sum", ".gather"));
        assertThat(collectives.stream()
                        .map(kernel -> kernel.at("/args/device").asInt())
                        .distinct())
                .hasSize(2);
    }

    @Test
    @Tag("stand-in")
    void eachRankTakesItsOwnGpu() {
        assertThatThrownBy(() -> TinyModels.load("llama", ranks(1, "ring", 2).device("cuda:3"), Diagnostics.NONE))
                .isInstanceOf(LungoException.class)
                .hasMessageContainingAll("a GPU of its own", "cuda:4", "only 4");
        Backend backend = new CudaBackend(TestGpu.libraries());
        assertThatThrownBy(() -> backend.forRank(4, true)).hasMessageContaining("cuda:4");
        Backend chosen = backend.numbered(3);
        assertThat(chosen.forRank(2, true)).isSameAs(chosen);
        StandIn.set(StandIn.Setting.DEVICES, 1);
        assertThat(backend.forRank(2, true)).isSameAs(backend);
    }
}
