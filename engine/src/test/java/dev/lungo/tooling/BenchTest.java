package dev.lungo.tooling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.schedule.Engine;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.testing.Pools;
import dev.lungo.testing.ScriptedProgram;
import org.junit.jupiter.api.Test;

class BenchTest {
    @Test
    void aDeviceThatRanksItsLogitsIsTimedWithoutCopyingThem() {
        ScriptedProgram program =
                new ScriptedProgram(new StepLimits(16, 4, 64, 4), 50, 1, (_, logits) -> logits[7] = 1);
        try (Engine engine = new Engine(program, Pools.of(4, true, program::poison), 50, 50, false, 0)) {
            assertThat(new Bench(engine, 0, 2, 3, 1, 10).run()).hasSize(3);
        }
        assertThat(program.steps).hasSizeGreaterThan(40);
        assertThat(program.wholeRowsRead).hasValue(0);
    }
}
