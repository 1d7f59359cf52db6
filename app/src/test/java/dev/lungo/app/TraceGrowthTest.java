package dev.lungo.app;

import dev.lungo.testing.Growth;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class TraceGrowthTest {
    private static final int REPLY_TOKENS = 100;

    @TempDir
    Path temp;

    @ParameterizedTest
    @ValueSource(strings = {"summary", "report"})
    void readingATraceIsLinear(String action) {
        Growth.assertLinear("steps in a " + action, 200, steps -> {
            Path trace = temp.resolve(steps + ".json");
            // The benchmark's warm-up is one more reply.
            int repeats = steps / REPLY_TOKENS - 1;
            Cli.lungo("bench", Cli.LLAMA, "-t", 1, "-p", 0, "-n", REPLY_TOKENS, "-r", repeats, "--profile", trace)
                    .result();
            return () -> Cli.lungo("trace", action, trace, "--bandwidth", 10, "--peak", 100)
                    .result();
        });
    }
}
