package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class GgufVocabularyTest {
    private static final List<String> TOKENS = List.of("a", "<s>", "</s>", "<|im_end|>", "[PAD4]", "[PAD5]");

    private static Tokenizer load(String model, String pre, int[] types, int bos, Boolean addBos, Boolean addEos) {
        return Tokenizer.fromVocabulary(
                new Vocabulary(model, pre, TOKENS, null, types, List.of(), bos, 2, -1, addBos, addEos, null));
    }

    @Test
    void theFilesSettingsOutrankTheFamilysDefaults() {
        assertThat(load("gpt2", "llama-bpe", null, 1, null, null).encode("a", true))
                .containsExactly(1, 0);
        assertThat(load("gpt2", "llama-bpe", null, 1, false, true).encode("a", true))
                .containsExactly(0, 2);
        assertThat(load("gpt2", "qwen2", null, 1, null, null).encode("a", true)).containsExactly(0);
        assertThat(load("gpt2", "qwen2", null, 1, true, null).encode("a", true)).containsExactly(1, 0);
    }

    @Test
    void aTurnMarkerTypedAsOrdinaryIsStillAControlToken() {
        Tokenizer tokenizer = load("gpt2", "qwen2", new int[] {1, 1, 1, 1, 5, 5}, 1, null, null);
        assertThat(tokenizer.encode("a<|im_end|></s>", false)).containsExactly(0, 3, 2);
        assertThat(tokenizer.isSpecial(3)).isTrue();
    }

    @Test
    void phisMarkersSwallowTheWhiteSpaceAfterThem() {
        Tokenizer tokenizer = load("llama", "phi-3", null, 1, null, null);

        assertThat(tokenizer.encode("<|im_end|>\n<|im_end|>", false)).containsExactly(3, 3);
    }

    @Test
    void paddingForSpareEmbeddingRowsIsNoPartOfTheVocabulary() {
        assertThat(load("gpt2", "qwen2", null, 1, null, null).size()).isEqualTo(4);
    }

    @Test
    void whatCannotBeUsedIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load("rwkv", null, null, 1, null, null))
                .withMessageContaining("\"rwkv\"");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load("gpt2", "novel", null, 1, null, null))
                .withMessageContaining("\"novel\"");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load("llama", null, new int[2], 1, null, null))
                .withMessageContaining("token_type has 2 entries");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load("llama", null, null, 99, null, null))
                .withMessageContaining("bos_token_id is 99");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load("gpt2", "qwen2", null, -1, true, null))
                .withMessageContaining("no bos_token_id");
    }
}
