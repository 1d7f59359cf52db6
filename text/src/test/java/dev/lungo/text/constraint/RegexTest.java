package dev.lungo.text.constraint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Java's own engine is the reference. */
class RegexTest {
    private static String randomPattern(SplittableRandom random, int depth) {
        String[] atoms = {"a", "b", "é", ".", "[ab]", "[^a]", "\\d", "\\w", "\\W", "[a-é1]", "\\."};
        String[] repeats = {"*", "+", "?", "{2}", "{0,2}", "{2,}", "*?", "{0}"};
        return switch (depth == 0 ? 0 : random.nextInt(4)) {
            case 0 -> atoms[random.nextInt(atoms.length)];
            case 1 -> randomPattern(random, depth - 1) + randomPattern(random, depth - 1);
            case 2 -> "(?:" + randomPattern(random, depth - 1) + "|" + randomPattern(random, depth - 1) + ")";
            default -> "(" + randomPattern(random, depth - 1) + ")" + repeats[random.nextInt(repeats.length)];
        };
    }

    @Test
    void randomPatternsMatchAndFindWhatJavasDo() {
        for (int seed = 0; seed < 1000; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            String pattern = (random.nextInt(3) == 0 ? "^" : "")
                    + randomPattern(random, 4)
                    + (random.nextInt(3) == 0 ? "$" : "");
            Grammar grammar = new Grammar();
            Term whole = Regex.whole(grammar, pattern);
            Term anywhere = Regex.anywhere(grammar, pattern);
            for (int i = 0; i < 40; i++) {
                StringBuilder text = new StringBuilder();
                random.ints(random.nextInt(6), 0, 6).forEach(c -> text.append("aab1é.".charAt(c)));
                Matcher reference = Pattern.compile(pattern).matcher(text);
                assertThat(Walks.accepts(grammar, whole, text.toString()))
                        .as("%s on %s", pattern, text)
                        .isEqualTo(reference.matches());
                assertThat(Walks.accepts(grammar, anywhere, text.toString()))
                        .as("%s in %s", pattern, text)
                        .isEqualTo(reference.reset().find());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"\\d{3}-[A-Z]{2,4}", "[😀-😏]+中?", "\\p{L}{1,5}", "(ab|a)*c", ".{0,20}", "\\u00e9\\x41\\n", ""})
    void everyWalkMatches(String pattern) {
        Grammar grammar = new Grammar();
        assertThat(new Walks().texts(grammar, Regex.whole(grammar, pattern), 30))
                .allMatch(text -> Pattern.compile(pattern, Pattern.UNIX_LINES)
                        .matcher(text)
                        .matches());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            (a ~ never closed
            a) ~ closes nothing
            [a ~ never closed
            *a ~ nothing before it
            a{3,2} ~ out of order
            [z-a] ~ out of order
            (?=a) ~ look-around
            (a)\\1 ~ not supported
            \\bword ~ not supported
            a^b ~ only at the ends
            \\p{Nonsense} ~ unknown property
            a{99999999999} ~ nine digits
            """)
    void whatIsBrokenOrIrregularIsNamed(String pattern, String words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Regex.whole(new Grammar(), pattern))
                .withMessageContaining(words);
    }

    @Test
    void deepAndLongPatternsAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Regex.whole(new Grammar(), "(".repeat(50_000)))
                .withMessageContaining("nested");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Regex.whole(new Grammar(), "a".repeat(100_001)))
                .withMessageContaining("100,000");
    }
}
