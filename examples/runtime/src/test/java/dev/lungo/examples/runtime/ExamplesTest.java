package dev.lungo.examples.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

class ExamplesTest {
    @TempDir
    Path folder;

    @Test
    void theExecutorCountsThePrimes() throws Exception {
        assertThat(ChildJvm.run(List.of(), ExecutorAlone.class)).endsWith("9592 primes below 100,000\n");
    }

    @Test
    void aSecondRunTakesTheStoredPlan() throws Exception {
        String store = folder.resolve("plans.txt").toString();
        List<String> first =
                ChildJvm.run(List.of(), PlanCacheAlone.class, store).lines().toList();
        assertThat(first).hasSize(2).startsWith("Search: TUNED");
        assertThat(ChildJvm.run(List.of(), PlanCacheAlone.class, store).lines())
                .containsExactly("Search: ALREADY_SETTLED", first.getLast());
    }

    @Test
    void everyRankGetsTheSumAndHearsOfTheMistake() throws Exception {
        List<String> lines = ChildJvm.run(List.of("-Djava.io.tmpdir=" + folder), CollectivesAlone.class)
                .lines()
                .toList();
        assertThat(lines).filteredOn(line -> line.endsWith("has the sum 6")).hasSize(3);
        assertThat(lines)
                .filteredOn(line -> line.matches(".* was told: .*Rank 2: ALLREDUCE int32\\[5].*"))
                .hasSize(3);
    }

    @Test
    void theTraceHasEachSort() throws Exception {
        Path trace = folder.resolve("trace.json");
        ChildJvm.run(List.of(), ProfilerAlone.class, trace.toString());
        assertThat(JsonMapper.shared().readTree(trace).get("traceEvents").valueStream())
                .filteredOn(event -> event.get("name").asString().equals("sort"))
                .map(event -> event.at("/args/length").intValue())
                .containsExactlyInAnyOrder(1_000, 10_000, 100_000);
    }
}
