package dev.lungo.cuda.standin;

import static dev.lungo.cuda.driver.DriverFunction.cuStreamBeginCapture_v2;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.cublas.CublasLtFunction;
import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.DriverFunction;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.NativeFunction;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.nvrtc.Nvrtc;
import dev.lungo.cuda.nvrtc.NvrtcFunction;
import dev.lungo.cuda.testing.Rig;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.TestGpu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The stand-in's driver refuses what NVIDIA's refuses, and what that one only sometimes lets pass. */
@Tag("stand-in")
class TrapsTest {
    private static final KernelSource ADD = KernelSource.of("test_add", 32);

    @AutoClose
    private final Rig rig = new Rig();

    private final Library<NativeFunction> raw = TestGpu.libraries().openDriver("libcuda.so.1", "");

    private record Plain(String name, String parameters) implements NativeFunction {}

    @AfterEach
    void reset() {
        StandIn.reset();
    }

    @Test
    void everyBoundFunctionCanBeFound() {
        Map<String, NativeFunction[]> functions = Map.of(
                "libcuda.so.1", DriverFunction.values(),
                "libnvrtc.so.13", NvrtcFunction.values(),
                "libcublasLt.so.13", CublasLtFunction.values());
        try (Arena arena = Arena.ofConfined()) {
            functions.forEach((file, all) -> {
                SymbolLookup symbols =
                        SymbolLookup.libraryLookup(StandIn.folder().resolve(file), arena);
                assertThat(all)
                        .allMatch(function -> symbols.find(function.name()).isPresent());
            });
        }
    }

    @Test
    void thePlainNameOfAFunctionResolvesAndFails() {
        assertThat(raw.call(new Plain("cuMemAlloc", "pi"), rig.memory.pinned(8).address(), 256))
                .isEqualTo(201);
    }

    @Test
    void aThreadWithoutAContextCanLaunchButNotAllocate() throws InterruptedException {
        long values = rig.upload(new int[32]);
        Kernel add = rig.kernels.get(ADD);
        List<String> events = new ArrayList<>();
        Thread.ofPlatform()
                .start(() -> {
                    rig.stream.launch(add, new Grid(1, 1), 1, values, Kernel.bits(1), 0);
                    rig.stream.synchronize();
                    try {
                        rig.memory.allocate(1, "a test");
                    } catch (CudaException e) {
                        events.add(e.getMessage());
                    }
                })
                .join();
        assertThat(events).singleElement().asString().contains("CUDA_ERROR_INVALID_CONTEXT (201)");
        assertThat(rig.download(values, 32)).containsOnly(1);
    }

    @Test
    void aGlobalCaptureIsRefused() {
        assertThat(raw.call(cuStreamBeginCapture_v2, rig.stream.lend(), 0)).isEqualTo(801);
    }

    @Test
    void allocatingOrLoadingOrWaitingRuinsACapture() {
        List<Runnable> forbidden = List.of(
                () -> rig.memory.allocate(1, "a test"),
                () -> rig.memory.pinned(1),
                () -> rig.kernels.get(ADD),
                rig.stream::synchronize);
        for (Runnable action : forbidden) {
            assertThatThrownBy(() -> rig.stream.capture(
                            () -> assertThatThrownBy(action::run).hasMessageContaining("(900)")))
                    .hasMessageContainingAll("cuStreamEndCapture", "(901)");
        }
    }

    @Test
    void workWaitsForTheSynchronisationAndReadsItsSourceThen() {
        MemorySegment source = rig.memory.pinned(4).fill((byte) 1);
        MemorySegment target = rig.memory.pinned(4).fill((byte) 0);
        long word = rig.memory.allocate(4, "a test");
        rig.stream.upload(word, source, 4);
        rig.stream.download(target, word, 4);
        source.fill((byte) 2);
        assertThat(target.get(JAVA_INT, 0)).isZero();
        rig.stream.synchronize();
        assertThat(target.get(JAVA_INT, 0)).isEqualTo(0x02020202);
    }

    @Test
    void freshMemoryIsNanAndALargeFillKeepsToItsRange() {
        int words = 3 << 19;
        long pool = rig.memory.allocate(4L * words, "a test");
        rig.stream.fill(pool + 12, 4L * (words - 8), 0);
        int[] expected = new int[words];
        Arrays.fill(expected, 0, 3, -1);
        Arrays.fill(expected, words - 5, words, -1);
        assertThat(Arrays.mismatch(rig.download(pool, words), expected)).isEqualTo(-1);
    }

    @Test
    void copiesAndFillsNeedLiveMemoryOfTheRightKind() {
        long block = rig.memory.allocate(256, "a test");
        MemorySegment pinned = rig.memory.pinned(512);
        assertThatThrownBy(() -> rig.stream.upload(block + 4, pinned, 256))
                .hasMessageContaining("the destination is not within device memory");
        assertThatThrownBy(() -> rig.stream.download(pinned, block - 4, 8))
                .hasMessageContaining("the source is not within device memory");
        assertThatThrownBy(() -> rig.stream.fill(block, 260, 0)).hasMessageContaining("not within device memory");
        assertThatThrownBy(() -> rig.stream.fill(pinned.address(), 4, 0))
                .hasMessageContaining("not within device memory");
        try (Arena arena = Arena.ofConfined()) {
            assertThatThrownBy(() -> rig.stream.upload(block, arena.allocate(4), 4))
                    .hasMessageContaining("not within pinned memory");
        }
        try (Memory early = new Memory(rig.context)) {
            rig.stream.fill(early.allocate(4, "a test"), 4, 0);
        }
        assertThatThrownBy(rig.stream::synchronize).hasMessageContainingAll("(700)", "in no live allocation");
    }

    @Test
    void aLaunchMustKeepToTheLimits() {
        Kernel add = rig.kernels.get(ADD);
        for (Grid grid :
                List.of(new Grid(0, 1), new Grid(1, 0), new Grid(1, 65_536), new Grid(1, 1, 65_536), new Grid(-1, 1))) {
            assertThatThrownBy(() -> rig.stream.launch(add, grid, 0, 0, 0, 0))
                    .hasMessageContaining("cannot have a grid");
        }
        try (Kernel wider = new Kernel(rig.context, compile(90), "test_add", 64, 0)) {
            assertThatThrownBy(() -> rig.stream.launch(wider, new Grid(1, 1), 0, 0, 0, 0))
                    .hasMessageContaining("blocks of 32 threads");
        }
    }

    @Test
    void staticAndDynamicSharedMemoryTogetherGet99Kilobytes() {
        KernelSource source = KernelSource.of("test_mistake", 64);
        byte[] cubin = new Nvrtc(TestGpu.libraries()).compile(source.withShared(256), 90);
        int left = 99 * 1024 - 64 * 4;
        assertThatCode(() -> new Kernel(rig.context, cubin, source.name(), 64, left).close())
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> new Kernel(rig.context, cubin, source.name(), 64, left + 1))
                .hasMessageContaining("256 bytes of static shared memory");
    }

    @Test
    void aModuleMustBeForThisGpu() {
        assertThatThrownBy(() -> new Kernel(rig.context, compile(80), "test_add", 32, 0))
                .hasMessageContaining("NO_BINARY_FOR_GPU");
        assertThatThrownBy(() -> new Kernel(rig.context, new byte[64], "test_add", 32, 0))
                .hasMessageContaining("INVALID_IMAGE");
    }

    @Test
    void aKernelCannotUseAnotherDevicesMemory() {
        Kernel add = rig.kernels.get(ADD);
        try (Context second = new Context(rig.driver, Gpu.of(rig.driver, 1));
                Memory memory = new Memory(second)) {
            second.enter();
            rig.stream.launch(add, new Grid(1, 1), 0, memory.allocate(256, "a test"), 0, 0);
            assertThatThrownBy(rig.stream::synchronize).hasMessageContaining("another device's memory");
        } finally {
            StandIn.reset();
            rig.context.enter();
        }
    }

    private static byte[] compile(int architecture) {
        return new Nvrtc(TestGpu.libraries()).compile(ADD, architecture);
    }
}
