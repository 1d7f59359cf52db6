package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanKeyTest {
    @Test
    void keysAreComparedInFull() {
        // These two collide in Arrays.hashCode.
        assertThat(PlanKey.of("f", 0, 31)).isNotEqualTo(PlanKey.of("f", 1, 0));
        assertThat(PlanKey.of("f", 1)).isEqualTo(PlanKey.of("f", 1)).isNotEqualTo(PlanKey.of("g", 1));
    }

    @Test
    void noArrayIsSharedWithTheCaller() {
        long[] features = {1, 2};
        PlanKey key = PlanKey.of("f", features);
        features[0] = 9;
        key.features()[1] = 9;
        assertThat(key.features()).containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"f:", "f:0", "a:b:-9223372036854775808,9223372036854775807"})
    void textRoundTrips(String text) {
        assertThat(PlanKey.parse(text)).hasToString(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "f", ":1", "f:1,", "f:x", "f g:1", "#f:1", "f\n:1", "f:9223372036854775808"})
    void malformedTextIsRefusedInOneLine(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PlanKey.parse(text))
                .withMessageNotContaining("\n");
    }

    @Test
    void featuresAreLimited() {
        assertThat(PlanKey.parse(PlanKey.of("f", new long[256]).toString()).features())
                .hasSize(256);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PlanKey.parse("f:0" + ",0".repeat(256)))
                .withMessageContaining("256");
    }

    @Test
    void bucketsArePowersOfTwo() {
        assertThat(Stream.of(0L, 1L, 2L, 3L, 4L, 5L, 512L, 513L, 1L << 62).map(PlanKey::bucket))
                .containsExactly(1L, 1L, 2L, 4L, 4L, 8L, 512L, 1024L, 1L << 62);
        assertThatIllegalArgumentException().isThrownBy(() -> PlanKey.bucket(-1));
    }

    @Test
    void alignmentIsNeverOverstated() {
        assertThat(Stream.of(0L, 1L, 6L, 48L, 96L, 4096L).map(address -> PlanKey.alignment(address, 64)))
                .containsExactly(64L, 1L, 2L, 16L, 32L, 64L);
    }
}
