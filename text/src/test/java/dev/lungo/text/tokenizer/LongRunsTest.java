package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.text.PromptText;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LongRunsTest {
    private static final List<String> UNITS = List.of("a", "A", " ", "1", "\n", "中", "😀", " \n", "<");

    @ParameterizedTest
    @ValueSource(strings = {"smollm", "llama3", "o200k", "llama2", "scored"})
    void longRunsRoundTrip(String name) throws IOException {
        Tokenizer tokenizer = Fixtures.load(name);
        for (String unit : UNITS) {
            String text = unit.repeat(200_000);
            assertThat(tokenizer.decode(tokenizer.encode(text, false)).equals(text))
                    .as("a run of '%s'", unit)
                    .isTrue();
        }
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("dev.lungo.text.tokenizer.Fixtures#names")
    void longRunsTakeNoQuadraticTime(String name) throws IOException {
        Tokenizer tokenizer = Fixtures.load(name);
        String marksOutOfOrder = Character.toString(0x301) + Character.toString(0x323);
        for (String unit :
                Stream.concat(UNITS.stream(), Stream.of(marksOutOfOrder, "<s>")).toList()) {
            String text = unit.repeat(400_000);
            BitSet literal = new BitSet();
            literal.set(1, text.length());
            long start = System.nanoTime();
            tokenizer.encode(new PromptText(text, literal));
            // Quadratic work would be 10^11 steps.
            assertThat(Duration.ofNanos(System.nanoTime() - start)).as(unit).isLessThan(Duration.ofSeconds(10));
        }
    }
}
