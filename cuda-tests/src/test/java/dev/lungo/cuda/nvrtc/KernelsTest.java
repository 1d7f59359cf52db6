package dev.lungo.cuda.nvrtc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.testing.Rig;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.StandIn.Setting;
import dev.lungo.cuda.testing.TestGpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("stand-in")
class KernelsTest {
    private static final KernelSource ADD = KernelSource.of("test_add", 32);

    @TempDir
    private Path folder;

    @AfterEach
    void reset() {
        StandIn.reset();
    }

    @Test
    void aSecondProgramCompilesNothing() {
        assertThat(compilationsToRun(ADD)).isEqualTo(1);
        assertThat(compilationsToRun(ADD)).isZero();
    }

    @Test
    void anotherVariantOrGpuOrCompilerIsCompiledAnew() {
        compilationsToRun(ADD);
        assertThat(compilationsToRun(KernelSource.of("test_add", 64))).isEqualTo(1);
        StandIn.set(Setting.ARCHITECTURE, 89);
        assertThat(compilationsToRun(ADD)).isEqualTo(1);
        StandIn.set(Setting.NVRTC_VERSION, 13010);
        assertThat(compilationsToRun(ADD)).isEqualTo(1);
    }

    @Test
    void aDamagedKernelIsCompiledAgainAndRepaired() throws IOException {
        compilationsToRun(ADD);
        try (Stream<Path> files = Files.list(folder)) {
            Path file = files.findFirst().orElseThrow();
            Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 500));
        }
        assertThat(compilationsToRun(ADD)).isEqualTo(1);
        assertThat(compilationsToRun(ADD)).isZero();
    }

    @Test
    void aVariantIsLoadedOnceWhateverTheOrderOfItsMacros() {
        try (Rig rig = new Rig()) {
            assertThat(rig.kernels.get(ADD.with("A", 1).with("B", 2)))
                    .isSameAs(rig.kernels.get(ADD.with("B", 2).with("A", 1)));
        }
    }

    @Test
    void aSourceThatDoesNotCompileShowsTheLogAndLeavesNoProgram() {
        Map<String, Long> before = StandIn.live();
        KernelSource wrong = KernelSource.of("test_intrinsic", 32).with("CASE", "MISSPELT");
        assertThatThrownBy(() -> new Nvrtc(TestGpu.libraries()).compile(wrong, 90))
                .isInstanceOf(CudaException.class)
                .hasMessageContainingAll(
                        "test_intrinsic for sm_90", "NVRTC_ERROR_COMPILATION", "test_intrinsic.cu:", "MISSPELT");
        assertThat(StandIn.live()).isEqualTo(before);
    }

    @Test
    void aMissingOrUnknownNvrtcIsNamedWithItsRemedy() {
        assertThatThrownBy(() -> new Nvrtc(LibrarySearch.only(List.of(folder))))
                .hasMessageContainingAll("libnvrtc.so.13", "pip install nvidia-cuda-nvrtc");
        StandIn.set(Setting.NVRTC_VERSION, 12080);
        assertThatThrownBy(() -> new Nvrtc(TestGpu.libraries()))
                .hasMessageContainingAll("is NVRTC 12.8", "Install NVRTC 13");
    }

    private long compilationsToRun(KernelSource source) {
        long before = StandIn.calls(NvrtcFunction.nvrtcCompileProgram);
        try (Rig rig = new Rig();
                Kernels kernels = new Kernels(rig.context, new Nvrtc(TestGpu.libraries()), new DiskCache(folder))) {
            long values = rig.upload(new int[source.threads()]);
            rig.stream.launch(kernels.get(source), new Grid(1, 1), 3, values, Kernel.bits(2), 0);
            assertThat(rig.download(values, source.threads())).containsOnly(6);
        }
        return StandIn.calls(NvrtcFunction.nvrtcCompileProgram) - before;
    }
}
