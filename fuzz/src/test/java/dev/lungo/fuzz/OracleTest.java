package dev.lungo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.LungoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that the fuzzing can fail. */
class OracleTest {
    private static final Oracle ORACLE = new Oracle(LungoException.class, IllegalArgumentException.class);

    @TempDir
    Path folder;

    static Stream<Oracle.Attempt> faults() {
        return Stream.of(
                throwing(new NullPointerException("A cause.")),
                throwing(new ClassCastException("A cause.")),
                throwing(new IndexOutOfBoundsException("A cause.")),
                throwing(new ArithmeticException("A cause.")),
                throwing(new NumberFormatException("A cause.")),
                throwing(new IllegalStateException("A cause.")),
                throwing(new LungoException(" ")),
                throwing(new LungoException(
                        "The file is damaged.", new IllegalArgumentException("A cause.", new ArithmeticException()))),
                throwing(new LungoException("The file is damaged: For input string: \"x\"")),
                () -> Character.toChars(-1),
                () -> {
                    throw new StackOverflowError();
                });
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aFaultIsKeptWithItsInput(Oracle.Attempt attempt) throws IOException {
        assertThat(faultsOf(attempt))
                .singleElement()
                .satisfies(fault -> assertThat(Path.of(fault.lines().findFirst().orElseThrow(), "input.txt"))
                        .hasContent("The input."));
    }

    @Test
    void aResultOrANamedErrorIsNoFault() throws IOException {
        assertThat(faultsOf(() -> {})).isEmpty();
        assertThat(faultsOf(throwing(new LungoException("It is cut short.", new IOException()))))
                .isEmpty();
        assertThat(faultsOf(throwing(new IllegalArgumentException("It has no tokens."))))
                .isEmpty();
    }

    @Test
    void coverageLeadsJazzerToAHiddenFault() throws Exception {
        assertThat(campaign(PlantedFaults.Hidden.class)
                        .run("-seed=1", "-runs=8000")
                        .faults())
                .singleElement()
                .asString()
                .contains("OutOfMemoryError");
    }

    @Test
    @Tag("long")
    void aHangIsAFault() throws Exception {
        assertThat(campaign(PlantedFaults.Endless.class)
                        .run("-runs=1", "-timeout=2")
                        .faults())
                .singleElement()
                .asString()
                .contains("hang");
    }

    private Campaign campaign(Class<? extends Target> target) {
        return new Campaign(target, List.of(PlantedFaults.class.getName() + "*"), folder);
    }

    private List<String> faultsOf(Oracle.Attempt attempt) throws IOException {
        Target target = (_, current) -> {
            Files.writeString(current.resolve("input.txt"), "The input.");
            return ORACLE.accepts(attempt);
        };
        new Runner(target, folder).run(new byte[0]);
        return Runner.faultsIn(folder);
    }

    private static Oracle.Attempt throwing(RuntimeException error) {
        return () -> {
            throw error;
        };
    }
}
