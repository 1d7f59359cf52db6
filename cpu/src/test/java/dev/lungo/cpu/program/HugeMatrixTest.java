package dev.lungo.cpu.program;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.CpuBackend;
import dev.lungo.graph.Graph;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.plans.PlanMode;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class HugeMatrixTest {
    private static final int ROWS = (1 << 21) + 3;
    private static final int COLUMNS = 1024;

    /** Over 2^31 elements and 4 GiB. Row r is zero but for a one in column r mod 1,021. */
    private record Diagonal(String name, ElementType type, int rows, int columns) implements Weight, WeightSource {
        @Override
        public void read(int firstRow, int rowCount, MemorySegment into) {
            into.asSlice(0, rowCount * rowBytes()).fill((byte) 0);
            for (int i = 0; i < rowCount; i++) {
                into.set(JAVA_SHORT, i * rowBytes() + 2L * ((firstRow + i) % 1021), Float.floatToFloat16(1));
            }
        }

        @Override
        public Weight find(String wanted) {
            return this;
        }

        @Override
        public RuntimeException missing(String wanted) {
            return new IllegalStateException(wanted);
        }

        @Override
        public RuntimeException misshapen(Weight weight, int expectedRows, int expectedColumns) {
            return new IllegalStateException(weight.name());
        }
    }

    @Test
    @Tag("long")
    void theLastRowOfAHugeTiedMatrixIsLookedUpAndMultiplied() {
        Network network = Graph.build(new Diagonal("huge", ElementType.F16, ROWS, COLUMNS), g -> {
            Weight table = g.weight("huge", ROWS, COLUMNS);
            return g.embedTokens(table).sampledRows().project(table);
        });
        ProgramOptions options = new ProgramOptions(
                new StepLimits(1, 1, 1, 1),
                KvType.F16,
                0,
                null,
                ExecutorOptions.defaults(),
                null,
                PlanMode.HEURISTIC,
                true,
                null);
        float[] logits = new float[ROWS];
        try (Program program = new CpuBackend().compile(network, options)) {
            program.step().add(new int[] {ROWS - 1}, 0, 1, new int[] {0}, 1);
            program.run();
            program.readLogits(0, logits);
        }
        assertThat(IntStream.range(0, ROWS).filter(row -> logits[row] != (row % 1021 == (ROWS - 1) % 1021 ? 1 : 0)))
                .isEmpty();
    }
}
