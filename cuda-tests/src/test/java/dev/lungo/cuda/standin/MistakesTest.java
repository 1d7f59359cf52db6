package dev.lungo.cuda.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.testing.Rig;
import dev.lungo.cuda.testing.StandIn;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A kernel that passes on the stand-in is only worth something if a wrong one fails. */
@Tag("stand-in")
class MistakesTest {
    /** In the order of test_mistake.cu. */
    enum Mistake {
        READ,
        WRITE,
        VECTOR_READ,
        VECTOR_WRITE,
        STREAMED,
        DYNAMIC_SHARED,
        STATIC_SHARED,
        SHIFT,
        DIVIDE,
        RECURSE,
        COPY_FROM,
        COPY_TO,
        MATRIX_ROW,
        SHUFFLE_AFTER_RETURN,
        SHUFFLE_OR_BARRIER,
        TWO_MMAS,
        TWO_BARRIERS,
        NO_AWAIT,
        FRESH_SHARED,
        EARLY_READ,
        RACE
    }

    @AutoClose
    private final Rig rig = new Rig();

    private final Kernel kernel =
            rig.kernels.get(KernelSource.of("test_mistake", 64).withShared(256));
    private final long data = rig.upload(IntStream.range(7, 7 + 128).toArray());

    @AfterEach
    void reset() {
        StandIn.reset();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            READ                 |   128 | 700 | an illegal access at offset 512 of a device allocation of 512 bytes
            READ                 | -2000 | 700 | an illegal access at offset -8000 of a device allocation
            WRITE                | 99999 | 700 | an illegal access at offset 399996 of a device allocation
            WRITE                |    -1 | 700 | wrote just outside an allocation of 512 bytes
            VECTOR_READ          |     2 | 716 | at line +0
            VECTOR_WRITE         |     1 | 716 | at line +0
            STREAMED             |     2 | 716 | a misaligned access
            STREAMED             |   128 | 700 | an illegal access at offset 512
            DYNAMIC_SHARED       |    64 | 700 | at offset 256 of 256 bytes of dynamic shared memory
            DYNAMIC_SHARED       |    -1 | 700 | wrote just outside its shared memory
            STATIC_SHARED        |    64 | 700 | index 64 is outside its array at line +0
            SHIFT                |    32 | 719 | a shift by 32 is undefined
            DIVIDE               |     0 | 719 | an integer division by zero
            RECURSE              |     0 | 700 | an illegal access
            COPY_FROM            |     2 | 716 | cp.async has a misaligned address
            COPY_FROM            |   128 | 700 | an illegal access at offset 512
            COPY_TO              |     2 | 716 | cp.async has a misaligned address
            COPY_TO              |    64 | 700 | cp.async does not go from global to shared memory
            MATRIX_ROW           |     2 | 716 | ldmatrix has a misaligned row
            MATRIX_ROW           |    64 | 700 | ldmatrix reads outside shared memory
            SHUFFLE_AFTER_RETURN |    37 | 719 | waits for a shuffle at line +1, but thread 37 has returned
            SHUFFLE_OR_BARRIER   |    37 | 719 | but thread 37 waits for __syncthreads at line +2
            TWO_MMAS             |     5 | 719 | but thread 5 waits for mma at line +1
            TWO_BARRIERS         |    32 | 719 | but thread 32 waits for __syncthreads at line +2
            NO_AWAIT             |     0 | 719 | ended without calling awaitInputs()
            """)
    void aMistakeIsReportedWithItsPlace(Mistake mistake, int n, int status, String reason) throws IOException {
        int first = lineOf(mistake);
        String placed = Pattern.compile("line \\+(\\d)")
                .matcher(reason)
                .replaceAll(offset -> "test_mistake.cu:" + (first + Integer.parseInt(offset.group(1))));
        launch(mistake, data, n);
        assertThatThrownBy(rig.stream::synchronize)
                .isInstanceOf(CudaException.class)
                .hasMessageContainingAll("(" + status + "): test_mistake", placed);
    }

    /** Where the mistake's case starts, which the formatter may move. */
    private static int lineOf(Mistake mistake) throws IOException {
        try (InputStream source = MistakesTest.class.getResourceAsStream("/dev/lungo/cuda/kernels/test_mistake.cu")) {
            String text = new String(source.readAllBytes(), StandardCharsets.UTF_8);
            return (int) text.substring(0, text.indexOf("case " + mistake + ":") + 1)
                    .lines()
                    .count();
        }
    }

    @Test
    void aKernelCannotReachNullOrFreedOrOrdinaryMemory() {
        long freed;
        try (Memory memory = new Memory(rig.context)) {
            freed = memory.allocate(256, "a test");
        }
        try (Arena arena = Arena.ofConfined()) {
            for (long address : new long[] {0, freed, arena.allocate(256, 256).address()}) {
                launch(Mistake.READ, address, 1);
                assertThatThrownBy(rig.stream::synchronize).hasMessageContainingAll("(700)", "in no live allocation");
                StandIn.reset();
            }
        }
    }

    @Test
    void sharedMemoryIsNanForEveryBlock() {
        launch(Mistake.FRESH_SHARED, data, 0);
        assertThat(rig.download(data, 128)).containsOnly(-1);
    }

    @Test
    void aCopyArrivesOnlyOnceItsGroupIsAwaited() {
        rig.stream.launch(kernel, new Grid(1, 1), Mistake.EARLY_READ.ordinal(), data, 0);
        assertThat(rig.download(data, 5)).containsExactly(7, 7, -1, 7, -1);
    }

    @Test
    void aRaceEndsDifferentlyInTheNextLaunch() {
        launch(Mistake.RACE, data, 0);
        launch(Mistake.RACE, data + 4, 0);
        assertThat(rig.download(data, 2)).containsExactlyInAnyOrder(0, 127);
    }

    /** The JVM finds a null receiver by a fault, and other threads' faults must reach it while a kernel runs. */
    @Test
    void theJvmKeepsItsOwnFaults() {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Boolean> allCaught = CompletableFuture.supplyAsync(() -> {
            int[][] arrays = {null};
            long tried = 0;
            long caught = 0;
            do {
                tried++;
                try {
                    arrays[0][0]++;
                } catch (NullPointerException expected) {
                    caught++;
                }
            } while (!done.get());
            return caught == tried;
        });
        try {
            for (int i = 0; i < 50; i++) {
                rig.stream.launch(kernel, new Grid(2000, 1), Mistake.RACE.ordinal(), data, 0);
                launch(Mistake.READ, data, 128);
                assertThatThrownBy(rig.stream::synchronize).hasMessageContaining("(700)");
                StandIn.reset();
            }
        } finally {
            done.set(true);
        }
        assertThat(allCaught.join()).isTrue();
    }

    private void launch(Mistake mistake, long address, int n) {
        rig.stream.launch(kernel, new Grid(2, 1), mistake.ordinal(), address, n);
    }
}
