package dev.lungo.cpu.program;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.lungo.cpu.Isa;
import dev.lungo.cpu.generated.GeneratedKernels;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.cpu.panel.PanelPlan;
import dev.lungo.cpu.x86.CodeLoader;
import dev.lungo.cpu.x86.Kernel;
import dev.lungo.cpu.x86.MachineCode;
import dev.lungo.cpu.x86.NativeLoader;
import dev.lungo.cpu.x86.Target;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.runtime.plans.Machine;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.Plans;
import dev.lungo.runtime.plans.TuneOutcome;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a program does when a product's plans are uneven, wrong or broken. */
class ProductPlansTest {
    private static final int ROWS = 1024;
    private static final int COLUMNS = 64;
    private static final int TOKEN = 5;

    @TempDir
    Path folder;

    private final FaultyLoader loader = new FaultyLoader();
    private final GeneratedKernels kernels = new GeneratedKernels(Target.AVX2, loader);

    /** Row r is zero but for a one in column r mod 64. The last row has {@code last} throughout. */
    private record Table(String name, ElementType type, int rows, int columns, float last) implements OnlyWeight {
        Table(int rows, float last) {
            this("table", ElementType.F32, rows, COLUMNS, last);
        }

        @Override
        public void read(int firstRow, int rowCount, MemorySegment into) {
            for (int i = 0; i < rowCount * columns; i++) {
                int row = firstRow + i / columns;
                into.setAtIndex(JAVA_FLOAT, i, row == rows - 1 ? last : row % columns == i % columns ? 1 : 0);
            }
        }
    }

    /** Applies a fault to the next kernel alone. */
    private static final class FaultyLoader implements CodeLoader {
        private final NativeLoader real = new NativeLoader();
        private UnaryOperator<Kernel> fault = kernel -> kernel;

        @Override
        public Kernel load(MachineCode code) {
            UnaryOperator<Kernel> once = fault;
            fault = kernel -> kernel;
            return once.apply(real.load(code));
        }

        @Override
        public void close() {
            real.close();
        }
    }

    @BeforeEach
    void needsGeneratedKernels() {
        String obstacle = Isa.AVX2.obstacle();
        if (obstacle != null && obstacle.startsWith("this CPU")) {
            abort("needs instruction set avx2: " + obstacle);
        }
    }

    @Test
    void aPlanWhoseCodeCannotBeLoadedGivesWayToTheNext() {
        try (Program program = compile(0)) {
            loader.fault = _ -> {
                throw new IllegalStateException("the system refuses memory for generated code");
            };
            assertRightLogits(program);
        }
    }

    @Test
    void aCandidateThatWritesNothingCannotWin() {
        List<String> offered = offeredTags();
        try (Program program = compile(0)) {
            loader.fault = _ -> (_, _, _, _, _, _, _, _) -> {};
            assertThat(timedTags(program)).isNotEmpty().doesNotContain(offered.getFirst());
            assertRightLogits(program);
        }
    }

    @ParameterizedTest
    @ValueSource(floats = {0, Float.NaN, Float.POSITIVE_INFINITY, 3e38f, 7 * Float.MIN_VALUE})
    void everyCandidateIsTimedWhateverAnUnusedRowHolds(float last) {
        List<String> offered = offeredTags();
        try (Program program = compile(last)) {
            assertThat(timedTags(program)).isEqualTo(offered);
            assertRightLogits(program);
        }
    }

    @Test
    void streamsLeaveNoThreadMuchMoreWorkThanItsShare() {
        try (NativeMemory memory = NativeMemory.sparse();
                kernels) {
            for (int panels : new int[] {1, 12, 36, 60, 64, 128}) {
                Matrix matrix = kernels.matrix(new Table(16 * panels, 0), memory);
                for (int threads = 1; threads <= 64; threads++) {
                    PanelPlan plan = (PanelPlan) matrix.plans(1, threads).getFirst();
                    int rounds = Math.ceilDiv(plan.bind(matrix).tasks(1), threads);
                    int busiest = rounds * plan.taskPanels() * plan.streams();
                    assertThat((double) busiest)
                            .as("%d panels, %d threads: %s", panels, threads, plan)
                            .isLessThanOrEqualTo(1.1 * Math.ceilDiv(panels, threads));
                }
            }
        }
    }

    private Program compile(float last) {
        Plans plans = Plans.open(store(), Machine.cpu("test", 256, 1, "1", "1"), PlanOptions.defaults());
        return CpuProgram.compile(new Table(ROWS, last).network(), OnlyWeight.oneToken(1), kernels, "avx2", plans, 1);
    }

    private PlanStore store() {
        return PlanStore.at(folder.resolve("plans.txt"));
    }

    private List<String> offeredTags() {
        try (NativeMemory memory = NativeMemory.sparse()) {
            return kernels.matrix(new Table(ROWS, 0), memory).plans(1, 1).stream()
                    .map(plan -> plan.tag())
                    .toList();
        }
    }

    private List<String> timedTags(Program program) {
        PlanSearch search = program.searches(TuningScope.ALL).getFirst();
        assertThat(search.run(Duration.ofMinutes(5))).isEqualTo(TuneOutcome.TUNED);
        program.plans().save();
        return List.copyOf(store().sections()
                .getFirst()
                .plans()
                .getFirst()
                .candidateNanos()
                .keySet());
    }

    private static void assertRightLogits(Program program) {
        float[] logits = new float[ROWS];
        program.step().add(new int[] {TOKEN}, 0, 1, new int[] {0}, 1);
        program.run();
        program.readLogits(0, logits);
        for (int row = 0; row < ROWS - 1; row++) {
            assertThat(logits[row]).as("row %d", row).isEqualTo(row % COLUMNS == TOKEN ? 1 : 0);
        }
    }
}
