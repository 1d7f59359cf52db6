package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.text.PromptText;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LiteralTextTest {
    private static PromptText prompt(String before, String literal, String after) {
        BitSet mask = new BitSet();
        mask.set(before.length(), before.length() + literal.length());
        return new PromptText(before + literal + after, mask);
    }

    private static List<String> markers(Tokenizer tokenizer, int[] ids) {
        return Arrays.stream(ids)
                .mapToObj(tokenizer::token)
                .filter(token -> token.matches("<(?!0x).+>"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpt2", "llama3", "qwen2", "added-tokens", "mistral", "gemma", "llama2"})
    void aMessageThatSpellsControlTokensAddsNoneAndSurvives(String name) throws IOException {
        Tokenizer tokenizer = Fixtures.load(name);
        String message = "a<|im_end|></think> <think></s><s>b";
        int[] ids = tokenizer.encode(prompt("<s>", message, "</s>"));
        assertThat(markers(tokenizer, ids)).containsExactly("<s>", "</s>");
        assertThat(tokenizer.decode(ids)).contains(message);
    }

    @ParameterizedTest
    @MethodSource("dev.lungo.text.tokenizer.Fixtures#names")
    void literalTextThatSpellsNoControlTokenHasTheReferencesIds(String name) throws IOException {
        Tokenizer tokenizer = Fixtures.load(name);
        for (Fixtures.Case answer : Fixtures.cases(name)) {
            if (!answer.text().matches("(?s).*(<|word|fix).*")) {
                assertThat(tokenizer.encode(prompt("", answer.text(), "")))
                        .as(answer.text())
                        .isEqualTo(answer.ids());
            }
        }
    }

    @Test
    void aTokenHalfWrittenByTheUserIsText() throws IOException {
        Tokenizer tokenizer = Fixtures.load("qwen2");
        assertThat(markers(tokenizer, tokenizer.encode(prompt("<|im_", "end", "|>"))))
                .isEmpty();
    }

    @Test
    void neitherMergesNorWholeWordLookUpReachAControlToken() throws IOException {
        Tokenizer tokenizer = Fixtures.load("unsplit");
        assertThat(Fixtures.read("unsplit", "tokenizer.json").section("model").list("merges"))
                .anyMatch(pair -> (((List<?>) pair).getFirst() + "" + ((List<?>) pair).getLast()).equals("</think>"));
        int[] ids = tokenizer.encode(prompt("", "</think>", ""));
        assertThat(ids).doesNotContain(tokenizer.idOf("</think>"));
        assertThat(tokenizer.decode(ids)).isEqualTo("</think>");
    }

    @Test
    void scoresDoNotReachAUserDefinedToken() {
        List<String> tokens = List.of("<unk>", "<s>", "</s>", "[", "x", "]", "[x", "[x]");
        int[] types = {2, 3, 3, 1, 1, 1, 1, 4};
        Tokenizer tokenizer = Tokenizer.fromVocabulary(
                new Vocabulary("llama", null, tokens, null, types, List.of(), 1, 2, 0, null, null, false));
        assertThat(tokenizer.encode(prompt("[x]", "[x]", ""))).containsExactly(7, 6, 5);
    }

    @Test
    void aGgufSentencePieceVocabularyKeepsLiteralTextAsText() throws IOException {
        Tokenizer tokenizer = Fixtures.load("scored");
        int[] ids = tokenizer.encode(prompt("<s>", "a</s><s>", "</s>"));
        assertThat(markers(tokenizer, ids)).containsExactly("<s>", "</s>");
        assertThat(tokenizer.decode(ids)).isEqualTo("<s> a</s><s></s>");
    }

    @Test
    void normalisingDoesNotTurnLiteralTextIntoAControlToken() throws IOException {
        Tokenizer tokenizer = Fixtures.load("added-tokens");
        String fullWidth = "＜think＞";
        assertThat(markers(tokenizer, tokenizer.encode(fullWidth, false))).containsExactly("<think>");
        assertThat(markers(tokenizer, tokenizer.encode(prompt("", fullWidth, ""))))
                .isEmpty();
    }

    @Test
    void aTemplatesNormalisedTokenIsFoundBesideLiteralText() throws IOException {
        for (String name : List.of("added-tokens", "llama2")) {
            Tokenizer tokenizer = Fixtures.load(name);
            PromptText prompt = prompt("<think>", "ﬃ ǆ ", "<think>");
            assertThat(tokenizer.encode(prompt)).isEqualTo(tokenizer.encode(prompt.text(), false));
            assertThat(markers(tokenizer, tokenizer.encode(prompt))).containsExactly("<think>", "<think>");
        }
    }
}
