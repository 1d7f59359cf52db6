package dev.lungo.graph.weights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantizedWeightTest {
    @ParameterizedTest
    @CsvSource({"F32,Q8_0", "F32,Q4_0", "F16,Q8_0", "F16,Q4_0", "BF16,Q8_0", "BF16,Q4_0"})
    void blocksEqualTheReferenceQuantisersReadWholeOrByRow(ElementType from, ElementType to) throws IOException {
        Weight weight = new QuantizedWeight(
                new BlockFixtures.Matrix("w", from, 37, 64, BlockFixtures.bytes("matrix." + from)), to);
        byte[] whole = new byte[(int) weight.bytes()];
        byte[] byRow = new byte[whole.length];

        weight.read(0, weight.rows(), MemorySegment.ofArray(whole));
        IntStream.range(0, weight.rows())
                .parallel()
                .forEach(row -> weight.read(row, 1, MemorySegment.ofArray(byRow).asSlice(row * weight.rowBytes())));

        assertThat(whole)
                .isEqualTo(BlockFixtures.bytes("matrix." + from + "." + to))
                .isEqualTo(byRow);
    }

    @Test
    void whatCannotBeQuantisedIsRefused() {
        assertRefused(ElementType.F32, 32, ElementType.Q4_K, "not to Q4_K");
        assertRefused(ElementType.F32, 48, ElementType.Q8_0, "48 columns");
        assertRefused(ElementType.Q8_0, 32, ElementType.Q4_0, "w is Q8_0");
    }

    private static void assertRefused(ElementType from, int columns, ElementType to, String words) {
        Weight source = new BlockFixtures.Matrix("w", from, 1, columns, new byte[0]);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new QuantizedWeight(source, to))
                .withMessageContaining(words);
    }
}
