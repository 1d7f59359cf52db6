package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cpu.conformance.TestWeight.Fill;
import dev.lungo.cuda.CudaBackend;
import dev.lungo.cuda.conformance.ProductCase.Added;
import dev.lungo.cuda.cublas.CublasLtFunction;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.nvrtc.NvrtcFunction;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.StandIn.Setting;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.TuneOutcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Searches among cuBLASLt's algorithms, when the library misbehaves. */
@Tag("stand-in")
class LibraryPlansTest {
    private static final int TOKENS = 8;

    private final ProductCase product =
            ProductCase.of(ProductPlans.weight(ElementType.BF16, 75, 300, Fill.RANDOM), Added.BIAS);

    @TempDir
    Path folder;

    @AfterEach
    void reset() {
        StandIn.reset();
    }

    @Test
    void aWrongAlgorithmNeverWins() {
        StandIn.set(Setting.CUBLAS_LT_WRONG_ALGORITHM, 1);
        String wrong;
        try (Program program = Programs.onGpu(product.network(), options(PlanMode.HEURISTIC))) {
            assertThatThrownBy(() -> product.checkStep(program, TOKENS)).isInstanceOf(AssertionError.class);
            Planner.Search<?> search = Programs.searches(program, _ -> true).getFirst();
            wrong = Programs.tags(search).getFirst();
            assertThat(search.run(Duration.ofMinutes(5))).isNotEqualTo(TuneOutcome.OUT_OF_TIME);
            product.checkStep(program, TOKENS);
        }
        assertThat(store().sections()
                        .getFirst()
                        .plans()
                        .getFirst()
                        .candidateNanos()
                        .keySet())
                .doesNotContain(wrong)
                .anyMatch(tag -> tag.startsWith("cublaslt"));
    }

    @ParameterizedTest
    @EnumSource(names = {"HEURISTIC", "TUNE"})
    void aFailingAlgorithmGivesWayToTheNext(PlanMode mode) {
        StandIn.set(Setting.CUBLAS_LT_FAILING_ALGORITHM, 1);
        try (Program program = Programs.onGpu(product.network(), options(mode))) {
            long before = StandIn.calls(CublasLtFunction.cublasLtMatmul);
            // The second step replays what the first has captured.
            product.checkStep(program, TOKENS);
            product.checkStep(program, TOKENS);
            assertThat(StandIn.calls(CublasLtFunction.cublasLtMatmul) - before).isGreaterThan(2);
        }
    }

    @Test
    void aSecondStartSearchesAndCompilesNothing() {
        ProgramOptions usual = options(PlanMode.TUNE);
        ProgramOptions options = new ProgramOptions(
                usual.limits(),
                usual.kvType(),
                1,
                null,
                usual.executor(),
                store(),
                PlanMode.TUNE,
                false,
                folder.resolve("kernels"));
        for (boolean isFirst : new boolean[] {true, false}) {
            long compiled = StandIn.calls(NvrtcFunction.nvrtcCompileProgram);
            try (Program program = Programs.onGpu(product.network(), options)) {
                product.checkStep(program, TOKENS);
                assertThat(program.plans().statistics().searches() > 0).isEqualTo(isFirst);
                assertThat(StandIn.calls(NvrtcFunction.nvrtcCompileProgram) > compiled)
                        .isEqualTo(isFirst);
            }
        }
    }

    @Test
    void productsNeedNoCublasLt() throws IOException {
        // Opened from their own folder first, as the stand-in's NVRTC looks for its headers beside itself.
        assertThat(new CudaBackend(StandIn.libraries()).survey()).containsKey("  NVRTC");
        List<String> libraries = List.of("libcuda.so.1", "libnvrtc.so.13");
        for (String library : libraries) {
            Files.createSymbolicLink(folder.resolve(library), StandIn.folder().resolve(library));
        }
        long before = StandIn.calls(CublasLtFunction.cublasLtCreate);
        try (Program program = new CudaBackend(LibrarySearch.only(List.of(folder)))
                .compile(product.network(), options(PlanMode.HEURISTIC))) {
            product.checkStep(program, TOKENS);
            assertThat(Programs.tags(Programs.searches(program, _ -> true).getFirst()))
                    .noneMatch(tag -> tag.startsWith("cublaslt"));
        }
        for (String library : libraries) {
            Files.delete(folder.resolve(library));
        }
        assertThat(StandIn.calls(CublasLtFunction.cublasLtCreate)).isEqualTo(before);
    }

    @Test
    void anUnknownVersionIsRefusedByName() {
        StandIn.set(Setting.CUBLAS_LT_VERSION, 120_901);

        assertThat(new CudaBackend(StandIn.libraries()).survey().get("  cuBLASLt"))
                .contains("cuBLASLt 12.9.1, which Lungo does not know", "pip install");
    }

    private PlanStore store() {
        return PlanStore.at(folder.resolve("plans.txt"));
    }

    private ProgramOptions options(PlanMode mode) {
        return Programs.options(Programs.oneSequenceOf(TOKENS), store(), mode, false);
    }
}
