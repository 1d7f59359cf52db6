package dev.lungo.cuda.driver;

import static dev.lungo.cuda.driver.DriverFunction.cuMemFree_v2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.nvrtc.DiskCache;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.nvrtc.Nvrtc;
import dev.lungo.cuda.testing.Rig;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.StandIn.Setting;
import dev.lungo.cuda.testing.TestGpu;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("stand-in")
class DriverTest {
    private static final KernelSource ADD = KernelSource.of("test_add", 32);

    @AfterEach
    void reset() {
        StandIn.reset();
    }

    @Test
    void aGpuIsDescribedWithoutTakingAContext() {
        Map<String, Long> before = StandIn.live();
        Driver driver = driver();
        assertThat(driver.version()).isEqualTo("13.0");
        assertThat(Gpu.of(driver, 1)).isEqualTo(new Gpu(1, "Lungo stand-in", 90, 8, 99 * 1024, 1L << 30));
        assertThat(StandIn.live()).isEqualTo(before);
    }

    @Test
    void aMissingDriverIsNamedWithItsRemedy(@TempDir Path empty) {
        assertThatThrownBy(() -> new Driver(LibrarySearch.only(List.of(empty))))
                .isInstanceOf(CudaException.class)
                .hasMessageContainingAll("libcuda.so.1", empty.toString(), "install version 580 or later");
    }

    @Test
    void anOldDriverIsRefusedAndANewerOneIsNot() {
        StandIn.set(Setting.DRIVER_VERSION, 12080);
        assertThatThrownBy(DriverTest::driver).hasMessageContainingAll("offers CUDA 12.8", "needs CUDA 13", "580");
        StandIn.set(Setting.DRIVER_VERSION, 14010);
        assertThat(driver().version()).isEqualTo("14.1");
    }

    @Test
    void aMissingGpuIsNamed() {
        assertThatThrownBy(() -> Gpu.of(driver(), 2)).hasMessageContainingAll("no cuda:2", "sees 2 GPUs");
        StandIn.set(Setting.DEVICES, 0);
        assertThatThrownBy(DriverTest::driver).hasMessageContainingAll("sees no GPU", "CUDA_VISIBLE_DEVICES");
    }

    @Test
    void anOldGpuIsRefusedByName() {
        StandIn.set(Setting.ARCHITECTURE, 75);
        assertThatThrownBy(Gpu.of(driver(), 0)::requireSupported)
                .hasMessage("The Lungo stand-in has compute capability 7.5, but Lungo needs 8.0 or later.");
    }

    @Test
    void launchesDoNotOverlapOnAGpuThatCannotDoIt() {
        StandIn.set(Setting.ARCHITECTURE, 89);
        try (Rig rig = new Rig()) {
            long values = rig.upload(new int[32]);
            rig.stream.launch(rig.kernels.get(ADD), new Grid(1, 1), 1, values, Kernel.bits(1), 0);
            rig.stream.launch(rig.kernels.get(ADD), new Grid(1, 1), 2, values, Kernel.bits(1), 0);
            assertThat(rig.download(values, 32)).containsOnly(3);
        }
    }

    @Test
    void runningOutOfMemorySaysWhatWasNeededAndWhatIsFree() {
        try (Rig rig = new Rig()) {
            StandIn.set(Setting.FREE_BYTES, 100 << 20);
            rig.memory.allocate(60 << 20, "the weights");
            assertThatThrownBy(() -> rig.memory.allocate((50 << 20) + 1, "the cache"))
                    .hasMessageContainingAll(
                            "The Lungo stand-in has no memory for the cache",
                            "51 MB are needed and 40 MB are free",
                            "shorter context");
        }
    }

    @Test
    void runningOutOfPinnedMemoryBlamesTheHostAndNotTheGpu() {
        try (Rig rig = new Rig()) {
            StandIn.fail(DriverFunction.cuMemHostAlloc, 1, DriverHeader.CUDA_ERROR_OUT_OF_MEMORY);
            assertThatThrownBy(() -> rig.memory.pinned(3 << 20)).hasMessageContaining("3 MB of the host's memory");
        }
    }

    @Test
    void afterAFaultEveryCallAsksForARestartAndClosingDoesNotThrow() {
        try (Rig rig = new Rig()) {
            long tooShort = rig.memory.allocate(256, "a test");
            rig.stream.launch(rig.kernels.get(ADD), new Grid(3, 1), 0, tooShort, 0, 0);
            List<Runnable> calls = List.of(
                    rig.stream::synchronize,
                    () -> rig.memory.allocate(1, "a test"),
                    () -> rig.stream.fill(tooShort, 4, 0));
            for (Runnable call : calls) {
                assertThatThrownBy(call::run).hasMessageContainingAll("CUDA_ERROR_ILLEGAL_ADDRESS (700)", "restart it");
            }
        }
    }

    @Test
    void aCodeThatTheDriverCannotNameIsStillReported() {
        StandIn.fail(DriverFunction.cuInit, 1, 12345);
        assertThatThrownBy(DriverTest::driver).hasMessageContaining("cuInit failed with an unknown error (12345)");
    }

    @Test
    void nothingIsLeftAfterUse() {
        Map<String, Long> before = StandIn.live();
        Map<String, Long> during = useEverything();
        assertThat(List.of("allocations", "contexts", "graphs", "modules", "streams"))
                .allSatisfy(kind -> assertThat(during.get(kind)).isGreaterThan(before.get(kind)));
        assertThat(StandIn.live()).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.MATCH_NONE,
            names = {
                ".*(Destroy|Free|Release|Unload).*",
                "cuGetError.*",
                "cuStreamEndCapture",
                "cuStreamGetCaptureInfo_v3|cuGraphGetNodes"
            })
    void aFailureOfAnyCallIsThrownAndLeavesNothing(DriverFunction function) {
        Map<String, Long> before = StandIn.live();
        StandIn.fail(function, 1, 999);
        assertThatThrownBy(DriverTest::useEverything)
                .isInstanceOf(CudaException.class)
                .hasMessageContaining(function + " failed with CUDA_ERROR_UNKNOWN (999)");
        assertThat(StandIn.live()).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource(names = {"cuStreamGetCaptureInfo_v3", "cuGraphGetNodes"})
    void aFailureToCountNodesCostsOnlyTheCount(DriverFunction function) {
        try (Rig rig = new Rig()) {
            long values = rig.upload(1);
            StandIn.fail(function, 1, 999);
            rig.stream
                    .capture(() -> {
                        rig.stream.fill(values, 4, 0);
                        assertThat(rig.stream.capturedNodes()).isZero();
                        assertThat(rig.stream.capturedNodes()).isOne();
                    })
                    .close();
        }
    }

    @Test
    void aFailureToFreeOneAllocationDoesNotKeepTheOthers() {
        try (Rig rig = new Rig()) {
            long before = StandIn.live().get("allocations");
            Memory memory = new Memory(rig.context);
            long stuck = memory.allocate(1, "a test");
            memory.allocate(1, "a test");
            MemorySegment pinned = memory.pinned(1);
            StandIn.fail(cuMemFree_v2, 1, 999);
            memory.close();
            assertThat(StandIn.live()).containsEntry("allocations", before + 1);
            assertThat(pinned.scope().isAlive()).isFalse();
            rig.driver.call(cuMemFree_v2, stuck);
        }
    }

    /** Gives what is alive at the busiest moment. */
    private static Map<String, Long> useEverything() {
        Driver driver = driver();
        try (Context context = new Context(driver, Gpu.of(driver, 0))) {
            context.enter();
            try (Memory memory = new Memory(context);
                    Kernels kernels = new Kernels(context, new Nvrtc(TestGpu.libraries()), new DiskCache(null));
                    Event event = new Event(context);
                    GpuStream stream = new GpuStream(context)) {
                stream.mark(event);
                stream.follow(event);
                long values = memory.allocate(Math.min(256, context.freeBytes()), "a test");
                MemorySegment pinned = memory.pinned(256);
                Kernel add = kernels.get(ADD);
                try (CapturedGraph graph = stream.capture(() -> {
                    stream.upload(values, pinned, 256);
                    stream.fill(values, 128, 0);
                    stream.launch(add, new Grid(1, 1), 1, values, Kernel.bits(1), 0);
                    stream.download(pinned, values, 256);
                })) {
                    stream.replay(graph);
                    stream.synchronize();
                    return StandIn.live();
                }
            }
        }
    }

    private static Driver driver() {
        return new Driver(TestGpu.libraries());
    }
}
