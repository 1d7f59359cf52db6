package dev.lungo.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonTest {
    @Test
    void arraysOfNumbersAreWrittenAsLists() {
        assertThat(Json.writeCompact(List.of(new int[] {1, 2}, new double[] {0.5}, new float[] {0.25f})))
                .isEqualTo("[[1,2],[0.5],[0.25]]");
    }

    @Test
    void whatIsNotFiniteIsNull() {
        assertThat(Json.write(Arrays.asList(Double.NaN, Float.POSITIVE_INFINITY, null, true, 3L)))
                .isEqualTo("[null, null, null, true, 3]");
    }

    @Test
    void aValueWithoutAFormIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Json.write(Map.of("ids", new long[] {1})))
                .withMessageContaining("long[]");
    }
}
