package dev.lungo.engine.draft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PromptLookupTest {
    private final PromptLookup lookup = new PromptLookup();

    @ParameterizedTest
    @CsvSource({
        "ab123-ab, 123-",
        "xab1111-yab2222-xab, 1111",
        "ab1111-ab2222+ab, 2222",
        "xyxy, xyxy",
        "aaa, aaaa",
    })
    void aDraftContinuesTheLongestAndThenTheLatestMatch(String text, String expected) {
        int[] tokens = Arrays.copyOf(text.chars().toArray(), text.length() + 4);
        lookup.follow(tokens, text.length());
        lookup.draft(tokens, text.length(), 4);
        assertThat(lookup.chance(0)).isPositive();
        assertThat(new String(tokens, text.length(), 4)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"a", "aa", "abc", "ab-cb"})
    void withoutARepeatedPairThereIsNoGuess(String text) {
        lookup.follow(text.chars().toArray(), text.length());
        assertThat(lookup.chance(0)).isZero();
    }

    @Test
    void pairsThatShareAChainAreToldApartAsTheSequenceGrows() {
        // Many more pairs than chains, all different, and then the first two again.
        int length = 50_000;
        int[] tokens = IntStream.range(0, length + 3).map(i -> i % length).toArray();
        for (int seen = 1; seen <= length + 1; seen++) {
            lookup.follow(tokens, seen);
            assertThat(lookup.chance(0)).isZero();
        }
        lookup.follow(tokens, length + 2);
        tokens[length + 2] = -1;
        lookup.draft(tokens, length + 2, 1);
        assertThat(tokens[length + 2]).isEqualTo(2);
    }

    @Test
    void chancesFollowWhatBecameOfGuessesThatWereNeverDrafted() {
        // A fair coin's tosses have long matches, which predict nothing until the last hundred repeat.
        int[] tosses = new SplittableRandom(1).ints(2000, 0, 2).toArray();
        int[] tokens = IntStream.range(0, 2300)
                .map(i -> tosses[i < 2000 ? i : 1900 + i % 100])
                .toArray();
        double sum = 0;
        for (int seen = 1; seen <= tokens.length; seen++) {
            lookup.follow(tokens, seen);
            sum += seen > 1000 && seen <= 2000 ? lookup.chance(0) : 0;
        }
        assertThat(sum / 1000).isBetween(0.4, 0.6);
        assertThat(lookup.chance(0)).isGreaterThan(0.95);
    }
}
