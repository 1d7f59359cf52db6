package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.GenerationOptions;
import dev.lungo.LungoException;
import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cuda.driver.DriverFunction;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.StandIn.Setting;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Tuning;
import dev.lungo.graph.Value;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Network;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a model asks of the driver, and that it gives all of it back. */
@Tag("stand-in")
class ResourcesTest {
    private static final int OUT_OF_MEMORY = 2;
    private static final int UNKNOWN_ERROR = 999;
    private static final StepLimits LIMITS = Programs.oneSequenceOf(8);

    private final Map<String, Long> liveBefore = StandIn.live();

    @TempDir
    Path folder;

    @AfterEach
    void nothingIsLeft() {
        StandIn.reset();
        assertThat(StandIn.live()).isEqualTo(liveBefore);
    }

    @Test
    void closingAModelThatHasDecodedAndBeenTunedLeavesNothing() {
        try (LoadedModel model = TinyModels.load("qwen3", TinyModels.options(folder), Diagnostics.NONE)) {
            GenerationOptions options =
                    GenerationOptions.builder().temperature(0).maxTokens(3).build();
            Generation.start(model, new int[] {5, 6, 7, 8}, options).await();
            assertThat(StandIn.live()).allSatisfy((kind, count) -> {
                if (!Set.of("programs", "communicators", "events").contains(kind)) {
                    assertThat(count).as(kind).isGreaterThan(liveBefore.get(kind));
                }
            });
            assertThat(Tuning.run(model, Duration.ofMinutes(5), TuningScope.MISSED, (_, _, _, _) -> {}))
                    .isTrue();
        }
    }

    @Test
    void aGpuThatIsNearlyFullIsAClearErrorAtLoad() {
        StandIn.set(Setting.FREE_BYTES, 1 << 20);
        assertThatThrownBy(() -> TinyModels.load("qwen3", TinyModels.options(folder), Diagnostics.NONE))
                .isInstanceOf(LungoException.class)
                .hasMessageContainingAll("memory", "MB");
    }

    @Test
    void memoryThatRunsOutDuringALoadIsAClearError() {
        StandIn.fail(DriverFunction.cuMemAlloc_v2, 3, OUT_OF_MEMORY);
        assertThatThrownBy(() -> TinyModels.load("qwen3", TinyModels.options(folder), Diagnostics.NONE))
                .isInstanceOf(LungoException.class)
                .hasMessageContainingAll("has no memory for", "MB are free", "shorter context");
    }

    @Test
    void aFailureOfAnyCallOfALoadLeaksNothing() {
        Network network = smallLayer();
        List<Program> loaded = new ArrayList<>();
        Map<DriverFunction, Long> calls = callsOf(() -> loaded.add(Programs.onGpu(network, LIMITS, KvType.F16)));
        loaded.forEach(Program::close);
        // A release that fails has leaked by definition.
        calls.keySet().removeIf(function -> function.name().matches(".*(Free|Destroy|Unload|Release).*"));
        assertThat(calls).containsKeys(DriverFunction.cuMemAlloc_v2, DriverFunction.cuMemcpyHtoDAsync_v2);
        calls.forEach((function, count) -> {
            for (int nth = 1; nth <= count; nth++) {
                StandIn.fail(function, nth, UNKNOWN_ERROR);
                try {
                    Programs.onGpu(network, LIMITS, KvType.F16).close();
                    assertThat(function)
                            .as("only a wait before a release may fail unheard")
                            .isEqualTo(DriverFunction.cuStreamSynchronize);
                } catch (CudaException e) {
                    assertThat(e).hasMessageContaining(function.name());
                }
                StandIn.reset();
                assertThat(StandIn.live())
                        .as("after call %d of %s", nth, function)
                        .isEqualTo(liveBefore);
            }
        });
    }

    @Test
    void aSteadyDecodeStepIsOneGraphLaunch() {
        try (Program program = Programs.onGpu(smallLayer(), LIMITS, KvType.F16)) {
            IntConsumer decode = position -> {
                program.step().clear();
                program.step().add(new int[8], position, 1, new int[1], 1);
                program.run();
            };
            decode.accept(0);
            assertThat(callsOf(() -> decode.accept(1)))
                    .isEqualTo(Map.of(
                            DriverFunction.cuCtxSetCurrent, 1L,
                            DriverFunction.cuMemcpyHtoDAsync_v2, 1L,
                            DriverFunction.cuGraphLaunch, 1L,
                            DriverFunction.cuStreamSynchronize, 1L));
        }
    }

    private static Network smallLayer() {
        TestWeight table = TestWeight.of(32, Numbers.gaussians(32 * 32, 1, new Random(1)));
        return Programs.network(List.of(), g -> {
            Value x = g.embedTokens(table);
            return g.attend(x, x, x, Mask.CAUSAL).sampledRows().project(table);
        });
    }

    /** Of the functions that it calls at all. */
    private static Map<DriverFunction, Long> callsOf(Runnable action) {
        Map<DriverFunction, Long> calls = new EnumMap<>(DriverFunction.class);
        Stream.of(DriverFunction.values()).forEach(function -> calls.put(function, StandIn.calls(function)));
        action.run();
        calls.replaceAll((function, before) -> StandIn.calls(function) - before);
        calls.values().removeIf(count -> count == 0);
        return calls;
    }
}
