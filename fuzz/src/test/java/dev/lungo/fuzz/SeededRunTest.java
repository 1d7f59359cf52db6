package dev.lungo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same inputs every time. Coverage does not guide them, since it varies with each JVM's order of hashing. */
class SeededRunTest {
    private static final long SEED = 1;

    // On a thread of its own, a parser that hangs fails the test and does not stop the build.
    @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    @ParameterizedTest
    @EnumSource
    void eachInputGivesAResultOrANamedError(Parser parser) throws Exception {
        Path folder = parser.folder("seeded");
        Runner.delete(folder);
        try (Target target = parser.target.getConstructor().newInstance()) {
            Runner runner = new Runner(target, folder);
            for (byte[] input : Runner.seededInputs(SEED, parser.shortRuns)) {
                runner.run(input);
            }
            assertThat(Runner.faultsIn(folder)).as("faults with seed %d", SEED).isEmpty();
            assertThat(runner.accepted())
                    .as("inputs that got through the parser")
                    .isGreaterThan(parser.shortRuns / 50);
            assertThat(runner.refused()).as("inputs that it refused").isPositive();
        }
    }
}
