package dev.lungo.stress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jcstress.Main;

/** jcstress exits with a failure if it sees a forbidden outcome. It needs two idle cores. */
@Tag("long")
class RacesTest {
    @ParameterizedTest
    @ValueSource(classes = {ExecutorRaces.class, PlanCacheRaces.class})
    void onlyTheListedOutcomesOccur(Class<?> races) throws Exception {
        String[] arguments = "-m quick -iters 2 -time 500 -sc false -r jcstress -t "
                .concat(races.getName())
                .split(" ");
        assertThat(ChildJvm.run(List.of(), Main.class, arguments))
                .contains("Failed tests: No matches", "Error tests: No matches")
                .containsPattern("All remaining tests: %d matching".formatted(races.getClasses().length));
    }
}
