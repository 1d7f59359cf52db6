package dev.lungo.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.testing.Rig;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Valid on a real GPU too. */
class GpuStreamTest {
    private static final Grid GRID = new Grid(2, 3, 4);
    private static final int COUNT = 24 * 64;

    @AutoClose
    private final Rig rig = new Rig();

    private final Kernel add = rig.kernels.get(KernelSource.of("test_add", 64));
    private final long values = rig.upload(new int[COUNT]);

    @Test
    void launchesRunInOrderEachWithItsOwnArguments() {
        rig.stream.fill(values, 4L * COUNT, 1000);
        rig.stream.launch(add, GRID, -4, values, Kernel.bits(2.5f), 0);
        rig.stream.launch(add, GRID, 0, values, Kernel.bits(0), 300L << 32);
        assertThat(rig.download(values, COUNT)).containsOnly(1290);
    }

    @Test
    void aKernelReachesPinnedMemoryAtItsHostAddress() {
        MemorySegment pinned = rig.memory.pinned(4L * COUNT).fill((byte) 1);
        add(pinned.address(), 2);
        rig.stream.synchronize();
        assertThat(pinned.toArray(JAVA_INT)).containsOnly(0x01010103);
    }

    @Test
    void capturedWorkRunsOnlyWhenReplayed() {
        add(values, 1);
        try (CapturedGraph graph = rig.stream.capture(() -> {
            add(values, 10);
            add(values, 100);
        })) {
            assertThat(rig.download(values, COUNT)).containsOnly(1);
            rig.stream.replay(graph);
            rig.stream.replay(graph);
            assertThat(rig.download(values, COUNT)).containsOnly(221);
        }
    }

    @Test
    void anExceptionDuringACaptureLeavesTheStreamUsable() {
        IllegalStateException failure = new IllegalStateException("of the caller");
        assertThatThrownBy(() -> rig.stream.capture(() -> {
                    add(values, 10);
                    throw failure;
                }))
                .isSameAs(failure);
        add(values, 1);
        assertThat(rig.download(values, COUNT)).containsOnly(1);
    }

    @Test
    void aRuinedCaptureNamesItsCauseAndLeavesTheStreamUsable() {
        add(values, 1);
        assertThatThrownBy(() -> rig.stream.capture(() -> {
                    add(values, 10);
                    rig.stream.synchronize();
                }))
                .hasMessageContainingAll("cuStreamSynchronize", "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED");
        try (CapturedGraph graph = rig.stream.capture(() -> add(values, 100))) {
            rig.stream.replay(graph);
            assertThat(rig.download(values, COUNT)).containsOnly(101);
        }
    }

    @Test
    void anotherThreadMayAllocateDuringACapture() {
        try (Memory others = new Memory(rig.context);
                ExecutorService thread = Executors.newSingleThreadExecutor();
                CapturedGraph graph = rig.stream.capture(() -> {
                    add(values, 1);
                    CompletableFuture.runAsync(
                                    () -> {
                                        rig.context.enter();
                                        others.allocate(1 << 20, "a test");
                                    },
                                    thread)
                            .join();
                })) {
            rig.stream.replay(graph);
            assertThat(rig.download(values, COUNT)).containsOnly(1);
        }
    }

    @Test
    void aCopyCannotPassTheEndOfItsPinnedMemory() {
        MemorySegment pinned = rig.memory.pinned(8);
        assertThatThrownBy(() -> rig.stream.upload(values, pinned, 12)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> rig.stream.download(pinned, values, 12)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void aVirtualThreadIsRefused() {
        try (ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            assertThatThrownBy(virtual.submit(rig.context::enter)::get)
                    .cause()
                    .hasMessage("Only a platform thread can use the GPU.");
        }
    }

    @Test
    void runningOutOfMemoryIsHarmless() {
        assertThatThrownBy(() -> rig.memory.allocate(2 * rig.context.gpu().memoryBytes(), "the weights"))
                .isInstanceOf(CudaException.class)
                .hasMessageContaining("has no memory for the weights");
        assertThat(rig.download(rig.upload(5), 1)).containsExactly(5);
    }

    private void add(long address, int amount) {
        rig.stream.launch(add, GRID, amount, address, Kernel.bits(1), 0);
    }
}
