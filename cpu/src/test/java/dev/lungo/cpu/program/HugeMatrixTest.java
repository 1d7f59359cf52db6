package dev.lungo.cpu.program;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.CpuBackend;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HugeMatrixTest {
    private static final int COLUMNS = 1024;

    /** Row r is zero but for a one in column r mod 1,021. */
    private record Diagonal(String name, ElementType type, int rows, int columns) implements OnlyWeight {
        @Override
        public void read(int firstRow, int rowCount, MemorySegment into) {
            into.asSlice(0, rowCount * rowBytes()).fill((byte) 0);
            for (int i = 0; i < rowCount; i++) {
                into.set(JAVA_SHORT, i * rowBytes() + 2L * ((firstRow + i) % 1021), Float.floatToFloat16(1));
            }
        }
    }

    /** Just under 2 GiB, the most that is read as several streams; and over 2^31 elements and 4 GiB. */
    @ParameterizedTest
    @ValueSource(ints = {(1 << 20) - 61, (1 << 21) + 3})
    @Tag("long")
    void theLastRowOfAHugeTiedMatrixIsLookedUpAndMultiplied(int rows) {
        Network network = new Diagonal("huge", ElementType.F16, rows, COLUMNS).network();
        float[] logits = new float[rows];
        try (Program program = new CpuBackend().compile(network, OnlyWeight.oneToken(0))) {
            program.step().add(new int[] {rows - 1}, 0, 1, new int[] {0}, 1);
            program.run();
            program.readLogits(0, logits);
        }
        assertThat(IntStream.range(0, rows).filter(row -> logits[row] != (row % 1021 == (rows - 1) % 1021 ? 1 : 0)))
                .isEmpty();
    }
}
