package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendExecute;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnGetVersion;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.CudaBackend;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.StandIn.Setting;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Mask;
import dev.lungo.runtime.plans.PlanStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a program offers cuDNN's plans, and how it goes on without them. */
@Tag("stand-in")
class CudnnCandidatesTest {
    private static final int EXECUTION_FAILED = 5000;
    private static final String FIRST = "cudnn-rank1";
    private static final Layer LAYER = new Layer(2, 1, 16, Mask.CAUSAL, false);
    private static final Prompt CHUNKS = new Prompt(LAYER, 20, 20);

    private final List<Path> links = new ArrayList<>();

    @AfterEach
    void reset() throws IOException {
        StandIn.reset();
        // JUnit would warn of each.
        for (Path link : links) {
            Files.delete(link);
        }
    }

    @Test
    void theyComeLastAndCostNothingUntilOneIsWanted() {
        long opened = StandIn.calls(cudnnGetVersion);
        try (Program program = CHUNKS.onGpu(StandIn.libraries(), null)) {
            Planner.Search<?> search = CHUNKS.check(program, "the first guess").getFirst();
            assertThat(Prompt.tags(search)).hasSizeGreaterThan(2).endsWith(FIRST, "cudnn-rank2");
            assertThat(Prompt.candidate(search, FIRST).deterministic()).isFalse();
            assertThat(StandIn.calls(cudnnGetVersion)).isEqualTo(opened);

            CHUNKS.checkUnder(FIRST, program, List.of(search));
            assertThat(StandIn.calls(cudnnGetVersion)).isEqualTo(opened + 1);
        }
    }

    @Test
    void aRecurringStepIsReplayedWithoutCallingTheLibrary() {
        Prompt prompt = new Prompt(LAYER, 1, 1, 1, 1, 1);
        try (Program program = prompt.onGpu(StandIn.libraries(), null)) {
            List<Planner.Search<?>> searches = prompt.check(program, "the first guess");
            long before = StandIn.calls(cudnnBackendExecute);
            prompt.checkUnder(FIRST, program, searches);
            assertThat(StandIn.calls(cudnnBackendExecute) - before)
                    .as("one run and one capture")
                    .isEqualTo(2);
        }
    }

    @Test
    void noneIsOfferedWhereTheGraphDoesNotFit() {
        Layer windowed = new Layer(2, 1, 16, new Mask(511), false);
        assertThat(offered(LAYER, KvType.F16, false, 1)).isTrue();
        assertThat(offered(new Layer(2, 1, 16, new Mask(512), false), KvType.F16, false, 1))
                .as("a window that hides nothing")
                .isTrue();
        assertThat(offered(windowed, KvType.F16, false, 1))
                .as("a shorter window")
                .isFalse();
        assertThat(offered(LAYER, KvType.F16, false, 2)).as("two sequences").isFalse();
        assertThat(offered(LAYER, KvType.F16, true, 1)).as("same bits").isFalse();
        assertThat(offered(LAYER, KvType.F32, false, 1)).as("an F32 cache").isFalse();
        assertThat(offered(new Layer(2, 1, 12, Mask.CAUSAL, false), KvType.F16, false, 1))
                .as("heads of 12")
                .isFalse();
    }

    @Test
    void withoutTheLibraryNoneIsOfferedAndNothingIsLogged(@TempDir Path folder) throws IOException {
        LibrarySearch libraries = standInWithout("libcudnn", folder);
        List<String> log = logged(() -> {
            try (Program program = CHUNKS.onGpu(libraries, null)) {
                assertThat(Prompt.tags(CHUNKS.check(program, "no cuDNN").getFirst()))
                        .isNotEmpty()
                        .doesNotContain(FIRST);
            }
        });
        assertThat(log).isEmpty();
        assertThat(new CudaBackend(libraries).survey().get("  cuDNN")).startsWith("no: libcudnn.so.9 is not in");
        assertThat(new CudaBackend(StandIn.libraries()).survey().get("  cuDNN"))
                .isEqualTo("9.19.0, " + StandIn.folder().resolve("libcudnn.so.9"));
    }

    @Test
    void anInstallationThatLacksAPartIsRefusedBeforeItsFirstCall(@TempDir Path folder) throws IOException {
        LibrarySearch libraries = standInWithout("libcudnn_graph", folder);
        long calls = StandIn.calls(cudnnGetVersion);
        assertThatThrownBy(() -> Cudnn.describe(libraries))
                .isInstanceOf(CudaException.class)
                .hasMessageStartingWith("libcudnn_graph.so.9 is not in");
        assertThat(StandIn.calls(cudnnGetVersion)).isEqualTo(calls);
    }

    @ParameterizedTest
    @CsvSource({
        "CUDNN_VERSION, 100000, 'cuDNN 10.0.0, which Lungo does not know'",
        "CUDNN_VERSION, 91301, 'cuDNN 9.13.1, which is too old'",
        "CUDNN_CUDA_VERSION, 12090, 'cuDNN 9.19.0, built for CUDA 12'"
    })
    void anUnknownVersionIsRefusedByNameAndOfferedNoMore(Setting setting, int version, String words) {
        StandIn.set(setting, version);
        assertThat(new CudaBackend(StandIn.libraries()).survey().get("  cuDNN")).contains(words, "pip install");
        try (Program program = CHUNKS.onGpu(StandIn.libraries(), null)) {
            Planner.Search<?> search = CHUNKS.check(program, "the first guess").getFirst();
            search.adopt(FIRST);
            assertThat(logged(() -> CHUNKS.check(program, "the next plan"))).anyMatch(line -> line.contains(words));
            assertThat(Prompt.tags(search)).doesNotContain(FIRST);
        }
    }

    @Test
    void aStepFallsBackOnOurKernelIfTheLibraryFails() {
        try (Program program = CHUNKS.onGpu(StandIn.libraries(), null)) {
            CHUNKS.check(program, "the first guess").getFirst().adopt(FIRST);
            StandIn.fail(cudnnBackendExecute, 1, EXECUTION_FAILED);
            assertThat(logged(() -> CHUNKS.check(program, "the next plan")))
                    .singleElement()
                    .asString()
                    .contains(FIRST, "cudnnBackendExecute", "CUDNN_STATUS_EXECUTION_FAILED");
        }
    }

    @Test
    void aPlanMayUseAllOfItsWorkspaceAndNoMore() {
        StandIn.set(Setting.CUDNN_WORKSPACE_BYTES, 16 << 20);
        try (Program program = CHUNKS.onGpu(StandIn.libraries(), null)) {
            List<Planner.Search<?>> searches = CHUNKS.check(program, "the first guess");
            CHUNKS.checkUnder(FIRST, program, searches);
            StandIn.set(Setting.CUDNN_WORKSPACE_BYTES, (16 << 20) + 1);
            assertThatThrownBy(
                            Prompt.candidate(searches.getFirst(), "cudnn-rank2").factory()::get)
                    .isInstanceOf(CudaException.class)
                    .hasMessageContaining("bytes of workspace");
        }
    }

    @Test
    void aSearchChecksThemAgainstOurKernel(@TempDir Path folder) {
        StandIn.set(Setting.CUDNN_WRONG_ENGINE, 1);
        PlanStore store = PlanStore.at(folder.resolve("plans.txt"));
        Prompt decode = new Prompt(LAYER, 1);
        try (Program program = decode.onGpu(StandIn.libraries(), store)) {
            decode.run(program);
            Planner.Search<?> search = Prompt.attentions(program).getFirst();
            assertThat(logged(() -> search.run(Duration.ofMinutes(5))))
                    .singleElement()
                    .asString()
                    .contains(FIRST, "does not match the reference");
        }
        assertThat(store.file()).content().contains("cudnn-rank2").doesNotContain(FIRST);
    }

    @Test
    void closingTheProgramFreesThePlansAndTheHandle() {
        Map<String, Long> before = StandIn.live();
        try (Program program = CHUNKS.onGpu(StandIn.libraries(), null)) {
            List<Planner.Search<?>> searches = CHUNKS.check(program, "the first guess");
            CHUNKS.checkUnder(FIRST, program, searches);
            long objects = StandIn.live().getOrDefault("libraryObjects", 0L);
            assertThat(before.get("libraryObjects")).isLessThan(objects);
            CHUNKS.checkUnder(FIRST, program, searches);
            assertThat(StandIn.live())
                    .as("neither a step nor a second wish for the plan adds any")
                    .containsEntry("libraryObjects", objects);
        }
        assertThat(StandIn.live()).isEqualTo(before);
    }

    private static boolean offered(Layer layer, KvType cache, boolean sameBits, int sequences) {
        try (Program program =
                layer.onGpu(StandIn.libraries(), Layer.options(new StepLimits(2, 2, 2, 2), cache, null, sameBits))) {
            for (int i = 0; i < sequences; i++) {
                program.step().add(new int[1], 0, 1, new int[] {i}, 1);
            }
            program.run();
            return Prompt.tags(Prompt.attentions(program).getFirst()).contains(FIRST);
        }
    }

    private LibrarySearch standInWithout(String prefix, Path folder) throws IOException {
        // A library remembers the path by which it was first opened, which must outlast this test.
        assertThat(new CudaBackend(StandIn.libraries()).survey()).containsKey("  cuDNN");
        try (Stream<Path> files = Files.list(StandIn.folder())) {
            for (Path file : files.toList()) {
                if (!file.getFileName().toString().startsWith(prefix)) {
                    links.add(Files.createSymbolicLink(folder.resolve(file.getFileName()), file));
                }
            }
        }
        return LibrarySearch.only(List.of(folder));
    }

    private static List<String> logged(Runnable action) {
        List<String> lines = new ArrayList<>();
        Handler handler = new StreamHandler() {
            @Override
            public void publish(LogRecord entry) {
                lines.add(entry.getMessage());
            }
        };
        Logger logger = Logger.getLogger("dev.lungo");
        logger.addHandler(handler);
        logger.setUseParentHandlers(false);
        try {
            action.run();
        } finally {
            logger.setUseParentHandlers(true);
            logger.removeHandler(handler);
        }
        return lines;
    }
}
