package dev.lungo.text.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.text.tokenizer.Fixtures;
import dev.lungo.text.tokenizer.Tokenizer;
import dev.lungo.text.tokenizer.Vocabulary;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextStreamTest {
    private static final List<String> TOKENS = List.of(
            "<unk>", "<s>", "</s>", "go▁E", "N", "D▁more", "yes!END", "▁a", "a", "b", "<0xF0>", "<0x9F>", "<0x98>",
            "<0x80>");
    private static final Tokenizer SCRIPTED = Tokenizer.fromVocabulary(
            new Vocabulary("llama", null, TOKENS, null, null, List.of(), 1, 2, 0, null, null, null));

    /** Text and then stop strings, as a reply has them. */
    private record Filtered(TextStream text, StopFilter stops) {
        Filtered(Tokenizer tokenizer, List<String> stops, boolean continuesText) {
            this(new TextStream(tokenizer, Set.of(), continuesText), new StopFilter(new StopStrings(stops)));
        }

        String accept(int token) {
            return stops.accept(text.accept(token));
        }

        String finish() {
            return stops.accept(text.finish()) + stops.finish();
        }

        boolean stopped() {
            return stops.stopped();
        }
    }

    /** One delta for each token, and then what was held. */
    private static List<String> deltas(Filtered stream, String... tokens) {
        List<String> deltas = new ArrayList<>();
        for (String token : tokens) {
            deltas.add(stream.accept(SCRIPTED.idOf(token)));
        }
        deltas.add(stream.finish());
        return deltas;
    }

    private static Filtered stoppingAt(String... stops) {
        return new Filtered(SCRIPTED, List.of(stops), false);
    }

    @Test
    void aStopStringAcrossTokensIsNeverShown() {
        Filtered stream = stoppingAt("END");
        assertThat(deltas(stream, "go▁E", "N", "D▁more", "a")).containsExactly("go ", "", "", "", "");
        assertThat(stream.stopped()).isTrue();
    }

    @Test
    void aStopStringThatIsOnlyBegunIsShownAtTheEnd() {
        Filtered stream = stoppingAt("END");
        assertThat(deltas(stream, "go▁E", "N", "</s>")).containsExactly("go ", "", "", "EN");
        assertThat(stream.stopped()).isFalse();
    }

    @Test
    void aStopStringInsideATokenKeepsWhatCameBefore() {
        assertThat(deltas(stoppingAt("END"), "yes!END")).containsExactly("yes!", "");
    }

    @Test
    void aSplitEmojiArrivesWhole() {
        assertThat(deltas(stoppingAt(), "<0xF0>", "<0x9F>", "<0x98>", "<0x80>")).containsExactly("", "", "", "😀", "");
    }

    @Test
    void aStopStringCannotCutAnEmojiInHalf() {
        // 😁 has the same high surrogate as 😀.
        Filtered stream = stoppingAt("😁", "😀".substring(0, 1), "😀".substring(1), "");
        assertThat(deltas(stream, "<0xF0>", "<0x9F>", "<0x98>", "<0x80>")).containsExactly("", "", "", "😀", "");
    }

    @Test
    void theLeadingSpaceIsKeptOnlyWhenTextIsContinued() {
        assertThat(deltas(stoppingAt(), "<s>", "▁a", "▁a")).containsExactly("", "a", " a", "");
        assertThat(deltas(new Filtered(SCRIPTED, List.of(), true), "▁a", "▁a")).containsExactly(" a", " a", "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpt2", "llama2", "gemma", "scored"})
    void deltasJoinToTheReferencesText(String name) throws IOException {
        Tokenizer tokenizer = Fixtures.load(name);
        for (Fixtures.Case answer : Fixtures.cases(name)) {
            if (Arrays.stream(answer.ids()).noneMatch(tokenizer::isSpecial)) {
                assertThat(streamed(tokenizer, answer.ids(), List.of())).isEqualTo(answer.decoded());
            }
        }
    }

    @Test
    void brokenUtf8StreamsAsItDecodes() throws IOException {
        Tokenizer tokenizer = Fixtures.load("llama2");
        int[] edges = {0x41, 0x80, 0x9F, 0xA0, 0xBF, 0xC0, 0xC3, 0xE0, 0xE4, 0xED, 0xF0, 0xF4, 0xFF};
        for (int seed = 0; seed < 5000; seed++) {
            Random random = new Random(seed);
            byte[] bytes = new byte[8];
            int[] ids = new int[bytes.length];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) edges[random.nextInt(edges.length)];
                ids[i] = tokenizer.idOf("<0x%02X>".formatted(bytes[i]));
            }
            assertThat(streamed(tokenizer, ids, List.of()))
                    .as("seed %d", seed)
                    .isEqualTo(new String(bytes, StandardCharsets.UTF_8));
        }
    }

    @Test
    void overlappingStopStringsCutWhereAPlainSearchDoes() throws IOException {
        Tokenizer tokenizer = Fixtures.load("gpt2");
        for (int seed = 0; seed < 3000; seed++) {
            Random random = new Random(seed);
            String text = letters(random, 24);
            List<String> stops = List.of(letters(random, 6), letters(random, 4), letters(random, 9));
            assertThat(streamed(tokenizer, tokenizer.encode(text, false), stops))
                    .as("seed %d", seed)
                    .isEqualTo(beforeFirstStop(text, stops));
        }
    }

    @Tag("long")
    @Test
    void aLongStopStringThatIsAlwaysNearlyCompleteCostsLinearTime() {
        int[] ids = new int[2_000_000];
        Arrays.fill(ids, SCRIPTED.idOf("a"));
        long start = System.nanoTime();
        assertThat(streamed(SCRIPTED, ids, List.of("a".repeat(1_000_000) + "b")).length())
                .isEqualTo(ids.length);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(10));
    }

    private static String streamed(Tokenizer tokenizer, int[] ids, List<String> stops) {
        Filtered stream = new Filtered(tokenizer, stops, false);
        StringBuilder text = new StringBuilder();
        for (int id : ids) {
            text.append(stream.accept(id));
        }
        return text.append(stream.finish()).toString();
    }

    private static String letters(Random random, int count) {
        StringBuilder text = new StringBuilder();
        random.ints(count, 0, 3).forEach(choice -> text.append(choice == 0 ? 'b' : 'a'));
        return text.toString();
    }

    private static String beforeFirstStop(String text, List<String> stops) {
        for (int end = 1; end <= text.length(); end++) {
            String seen = text.substring(0, end);
            int longest = stops.stream()
                    .filter(seen::endsWith)
                    .mapToInt(String::length)
                    .max()
                    .orElse(0);
            if (longest > 0) {
                return seen.substring(0, end - longest);
            }
        }
        return text;
    }
}
