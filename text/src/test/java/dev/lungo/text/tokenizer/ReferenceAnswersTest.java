package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceAnswersTest {
    @ParameterizedTest
    @MethodSource("dev.lungo.text.tokenizer.Fixtures#names")
    void idsAndTextEqualTheReferences(String name) throws IOException {
        assertMatches(Fixtures.load(name), name);
    }

    @ParameterizedTest
    @CsvSource({
        "gpt2, gpt2, gpt-2",
        "smollm, gpt2, smollm",
        "missing-bytes, gpt2, gpt-2",
        "llama3, gpt2, llama-bpe",
        "qwen2, gpt2, qwen2",
        "qwen2, gpt2, deepseek-r1-qwen",
        "qwen35, gpt2, qwen35",
        "tekken, gpt2, tekken",
        "o200k, gpt2, gpt-4o",
        "deepseek3, gpt2, deepseek-v3",
        "gemma, gemma4, gemma4"
    })
    void aGgufVocabularyAnswersAsItsSourceDoes(String name, String model, String preTokenizer) throws IOException {
        assertMatches(Tokenizer.fromVocabulary(Fixtures.converted(name, model, preTokenizer)), name);
    }

    @Test
    void manyThreadsShareOneTokenizer() throws IOException {
        Tokenizer tokenizer = Fixtures.load("o200k");
        List<Fixtures.Case> cases = Fixtures.cases("o200k");
        IntStream.range(0, 5000).parallel().forEach(i -> {
            Fixtures.Case expected = cases.get(i % cases.size());
            assertThat(tokenizer.encode(expected.text(), false)).isEqualTo(expected.ids());
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"llama3", "llama2", "scored"})
    void aLoneSurrogateEncodesAsTheReplacementCharacter(String name) throws IOException {
        Tokenizer tokenizer = Fixtures.load(name);
        String high = String.valueOf(Character.MIN_HIGH_SURROGATE);
        String low = String.valueOf(Character.MIN_LOW_SURROGATE);
        assertThat(tokenizer.decode(tokenizer.encode(low + "a" + high + "😀" + high, false)))
                .isEqualTo("�a�😀�");
    }

    @Test
    void tokensAreLookedUpBothWays() throws IOException {
        Tokenizer tokenizer = Fixtures.load("llama2");
        assertThat(tokenizer.idOf("</s>")).isEqualTo(2);
        assertThat(tokenizer.token(2)).isEqualTo("</s>");
        assertThat(tokenizer.idOf("no such token")).isEqualTo(-1);
        assertThat(tokenizer.isSpecial(2)).isTrue();
        assertThat(tokenizer.isSpecial(tokenizer.idOf("</think>"))).isFalse();
        assertThat(tokenizer.bytes(tokenizer.idOf("<0xF0>"))).containsExactly(0xF0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tokenizer.bytes(tokenizer.size()))
                .withMessageContaining("outside the vocabulary");
    }

    static void assertMatches(Tokenizer tokenizer, String name) throws IOException {
        Section expected = Fixtures.read(name, "expected.json");
        assertThat((long) tokenizer.size()).isEqualTo(expected.get("size"));
        assertThat(tokenizer.encode("Hello", true)).isEqualTo(Fixtures.ints(expected.list("framedHello")));
        for (Fixtures.Case answer : Fixtures.cases(name)) {
            assertThat(tokenizer.encode(answer.text(), false)).as(answer.text()).isEqualTo(answer.ids());
            assertThat(tokenizer.decode(answer.ids())).isEqualTo(answer.decoded());
        }
    }
}
