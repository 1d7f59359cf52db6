package dev.lungo.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.graph.backend.StepLimits;
import org.junit.jupiter.api.Test;

class CapacityTest {
    private static final long GB = 1L << 30;
    private static final long TOKEN_BYTES = 1 << 17;

    @Test
    void theDefaultContextShrinksToHalfTheSpareMemory() {
        assertThat(limits(LoadOptions.builder(), 8 * GB).context()).isEqualTo(2 * GB / TOKEN_BYTES);
        assertThat(limits(LoadOptions.builder(), 100 * GB).context()).isEqualTo(131_072);
    }

    @Test
    void aContextThatIsAskedForMayUseAllOfIt() {
        assertThat(limits(LoadOptions.builder().context(32_768), 8 * GB).pages())
                .isEqualTo(32_768 / StepLimits.PAGE);
        assertThatThrownBy(() -> limits(LoadOptions.builder().context(65_536), 8 * GB))
                .isInstanceOf(LungoException.class)
                .hasMessageContainingAll("8,192 MB", "4,096 MB");
    }

    @Test
    void weightsLargerThanMemoryAreRefusedBeforeTheyAreRead() {
        assertThatThrownBy(() -> limits(LoadOptions.builder(), 2 * GB))
                .isInstanceOf(LungoException.class)
                .hasMessageContainingAll("3,072 MB", "2,048 MB");
    }

    @Test
    void aStepTooLargeForMemoryIsRefused() {
        assertThatThrownBy(() -> limits(LoadOptions.builder().stepTokens(4096), 8 * GB))
                .isInstanceOf(LungoException.class)
                .hasMessageContainingAll("8,192 MB", "step-tokens");
    }

    @Test
    void aGpuKeepsBack768MegabytesButAtMostAQuarter() {
        assertThat(MemoryBudget.ofGpu(80 * GB).bytes()).isEqualTo(80 * GB - (768 << 20));
        assertThat(MemoryBudget.ofGpu(GB).bytes()).isEqualTo(768 << 20);
    }

    @Test
    void aGpusDefaultStepShrinksToAQuarterOfTheSpareMemory() {
        assertThat(onGpu(LoadOptions.builder(), 19 * GB).tokens()).isEqualTo(2048);
        assertThat(onGpu(LoadOptions.builder(), 19 * GB - 1).tokens()).isEqualTo(1024);
        assertThat(onGpu(LoadOptions.builder().context(98_304), 19 * GB).tokens())
                .isEqualTo(512);
        assertThat(onGpu(LoadOptions.builder(), 3 * GB + GB / 4).tokens()).isEqualTo(64);
    }

    @Test
    void neitherTheCpusStepNorOneThatIsAskedForShrinks() {
        assertThat(limits(LoadOptions.builder(), 5 * GB).tokens()).isEqualTo(512);
        assertThat(onGpu(LoadOptions.builder().stepTokens(2048), 8 * GB).tokens())
                .isEqualTo(2048);
    }

    @Test
    void aGpusRefusalsSayWhichMemoryIsShort() {
        assertThatThrownBy(() -> onGpu(LoadOptions.builder(), 2 * GB)).hasMessageContaining("2,048 MB of GPU memory");
        assertThatThrownBy(() -> onGpu(LoadOptions.builder().stepTokens(4096), 8 * GB))
                .hasMessageContaining("5,120 MB of GPU memory");
        assertThatThrownBy(() -> onGpu(LoadOptions.builder().context(65_536), 8 * GB))
                .hasMessageContaining("4,992 MB of GPU memory");
    }

    private static StepLimits limits(LoadOptions.Builder options, long memoryBytes) {
        return limits(options, new MemoryBudget(memoryBytes, 0, false));
    }

    private static StepLimits onGpu(LoadOptions.Builder options, long memoryBytes) {
        return limits(options.device("cuda"), new MemoryBudget(memoryBytes, 0, true));
    }

    private static StepLimits limits(LoadOptions.Builder options, MemoryBudget memory) {
        return Capacity.limits(options.build(), 131_072, 3 * GB, GB / 512, TOKEN_BYTES, memory, 64);
    }
}
