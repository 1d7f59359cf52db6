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

    private static StepLimits limits(LoadOptions.Builder options, long memoryBytes) {
        return Capacity.limits(
                options.build(), 131_072, 3 * GB, GB / 512, TOKEN_BYTES, memoryBytes, Capacity.SEQUENCES);
    }
}
