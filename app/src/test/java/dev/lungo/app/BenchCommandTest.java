package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class BenchCommandTest {
    @Test
    void jsonHoldsTheMediansOfItsSamplesAndTheSettings() {
        JsonNode bench = Cli.lungo(
                        Cli.words(
                                "bench MODEL -p 9 -n 3 --depth 5 --parallel 2 -r 4 -t 1 --isa scalar -c 64 --step-tokens 7 --device CPU --same-bits --json"))
                .json();
        for (String test : List.of("prefill", "decode")) {
            double[] samples = bench.get(test + "_samples")
                    .valueStream()
                    .mapToDouble(JsonNode::doubleValue)
                    .sorted()
                    .toArray();
            assertThat(samples).hasSize(4);
            assertThat(bench.get(test + "_tokens_per_second").doubleValue())
                    .isPositive()
                    .isEqualTo((samples[1] + samples[2]) / 2);
        }
        assertThat(Stream.of("kernels", "threads", "depth", "parallel", "context", "step_tokens", "device", "same_bits")
                        .map(name -> bench.get(name).asString()))
                .containsExactly("scalar", "1", "5", "2", "64", "7", "cpu", "true");
    }

    @Test
    void zeroSkipsATest() {
        assertThat(Cli.lungo(Cli.words("bench MODEL -p 0 -n 2 -r 1 --json"))
                        .json()
                        .get("prefill_tokens_per_second")
                        .isNull())
                .isTrue();
        assertThat(Cli.lungo(Cli.words("bench MODEL -p 2 -n 0 -r 1")).result())
                .startsWith("prefill")
                .hasLineCount(1);
    }

    @Test
    void aTestBeyondTheContextIsRefusedWithBothNumbers() {
        Cli.lungo(Cli.words("bench MODEL -p 500 --depth 100")).assertFails(1, "600", "512");
    }
}
