package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultyFilesTest {
    private static final String MODEL = "'vocab': {'a': 0, 'b': 1, 'ab': 2}, 'merges': ['a b']";

    @TempDir
    Path folder;

    private Tokenizer load(String json) throws IOException {
        return Tokenizer.fromJson(Files.writeString(folder.resolve("tokenizer.json"), json.replace('\'', '"')));
    }

    private Tokenizer loadWith(String stages) throws IOException {
        return load("{'model': {" + MODEL + "}, " + stages + "}");
    }

    private void assertRefused(String json, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load(json))
                .withMessageContaining("tokenizer.json")
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'normalizer': {'type': 'Precompiled', 'precompiled_charsmap': '?'}                | Base64
            'normalizer': {'type': 'Precompiled', 'precompiled_charsmap': 'AAAA'}             | charsmap is damaged
            'normalizer': {'type': 'Sequence', 'normalizers': [{'type': 'Nmt'}]}              | Nmt
            'normalizer': {'type': 'Prepend', 'prepend': 3}                                   | normalizer.prepend
            'pre_tokenizer': {'type': 'UnicodeScripts'}                                       | UnicodeScripts
            'pre_tokenizer': {'type': 'Split', 'pattern': {'Regex': 'a'}, 'behavior': 'Odd'}  | Odd
            'pre_tokenizer': {'type': 'Metaspace', 'replacement': ''}                         | one character
            'post_processor': {'type': 'BertProcessing', 'cls': ['a', 0], 'sep': ['b', 9]}    | post_processor.sep
            'post_processor': {'type': 'TemplateProcessing', 'single': []}                    | holds the text once
            'decoder': {'type': 'CTC'}                                                        | CTC
            'decoder': {'type': 'Strip', 'content': ' ', 'start': 1, 'stop': 0}               | Strip
            'added_tokens': [{'id': 3}]                                                       | added_tokens[0].content
            'novelty': 1                                                                      | novelty
            """)
    void aStageThatIsNotImplementedIsRefusedByName(String stage, String cause) {
        assertRefused("{'model': {" + MODEL + "}, " + stage + "}", cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'type': 'WordLevel', 'vocab': {'a': 0}                              | WordLevel
            'type': 'WordPiece', 'vocab': {'a': 0}, 'unk_token': 'b'            | model.unk_token
            'type': 'Unigram', 'vocab': {'a': 0}, 'unk_id': 0                   | model.vocab
            'vocab': [['a', -1.5]]                                              | no unk_id
            'vocab': [['a', -1.5]], 'unk_id': 1                                 | model.unk_id
            'vocab': [['a', -1.5]], 'unk_id': 0, 'byte_fallback': true          | byte_fallback
            'vocab': [['a', -1e999]], 'unk_id': 0                               | finite
            'vocab': [['a']], 'unk_id': 0                                       | a token and its score
            'vocab': {'a': 0}, 'merges': [], 'dropout': 0.1                     | dropout
            'vocab': {'a': 0}, 'merges': [], 'end_of_word_suffix': '</w>'       | end_of_word_suffix
            'vocab': {'a': 0}, 'merges': [], 'continuing_subword_prefix': '##'  | continuing_subword_prefix
            'vocab': {'a': 0}, 'merges': ['a a']                                | vocabulary lacks
            'vocab': {'a': 0}, 'merges': ['aa']                                 | two tokens
            'vocab': {'a': 0}, 'merges': [['a']]                                | pair of strings
            'vocab': {'a': 2000000000}, 'merges': []                            | allowed range
            'vocab': {'a': -1}, 'merges': []                                    | allowed range
            'vocab': {'a': 'b'}, 'merges': []                                   | whole number
            'vocab': [], 'merges': []                                           | model.vocab
            """)
    void aModelThatCannotBeUsedIsRefusedWithTheCause(String model, String cause) {
        assertRefused("{'model': {" + model + "}}", cause);
    }

    @Test
    void aFileThatIsNoTokenizerIsRefused() {
        assertRefused("", "JSON object");
        assertRefused("<!DOCTYPE html>", "not valid JSON");
        assertRefused("{}", "tokenizer.model");
        assertRefused("{'normalizer': " + "[".repeat(100_000), "nesting depth");
    }

    @Test
    void aFileCutOffAnywhereIsRefused() {
        String whole = "{'model': {'vocab': {'a': 0, 'aa': 1}, 'merges': [['a', 'a']]}, 'added_tokens': []}";
        for (String json : List.of(whole, "{'model': {'unk_id': 0, 'vocab': [['a', -1.5], ['b', -2]]}}")) {
            for (int length = 0; length < json.length(); length++) {
                assertRefused(json.substring(0, length), "Download it again");
            }
        }
    }

    @Test
    void aPairTemplateMustHoldBothTexts() {
        String texts = "[{'Sequence': {'id': 'A'}}]";
        String frame = "{'type': 'TemplateProcessing', 'single': " + texts + ", 'pair': " + texts + "}";
        assertRefused("{'model': {" + MODEL + "}, 'post_processor': " + frame + "}", "each text once");
    }

    @Test
    void anOldFilesModelIsKnownByItsMembers() throws IOException {
        String wordPiece = "'unk_token': '?', 'max_input_chars_per_word': 9, 'vocab': {'?': 0, 'a': 1, '##a': 2}";
        assertThat(load("{'model': {" + wordPiece + "}}").encodeLiteral("aa")).containsExactly(1, 2);
        String unigram = "'unk_id': 0, 'vocab': [['?', 0], ['a', -1], ['aa', -3]]";
        assertThat(load("{'model': {" + unigram + "}}").encodeLiteral("aabb")).containsExactly(1, 1, 0);
    }

    @Test
    void aNormaliserCannotBlowTextUp() throws IOException {
        String step = "{'type': 'Replace', 'pattern': {'String': 'a'}, 'content': 'aaaaaaaaaaaaaaaa'}";
        Tokenizer tokenizer =
                loadWith("'normalizer': {'type': 'Sequence', 'normalizers': [" + (step + ",").repeat(15) + step + "]}");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tokenizer.encode("a", false))
                .withMessageContaining("times as long");
    }

    @Test
    void storedTruncationNeverCutsAText() throws IOException {
        assertThat(loadWith("'truncation': {'max_length': 1}").encode("abab", false))
                .containsExactly(2, 2);
    }

    @Test
    void llamaTokenizerClassLeavesOtherFamiliesFilesAlone() throws IOException {
        Files.writeString(folder.resolve("tokenizer_config.json"), "{\"tokenizer_class\": \"LlamaTokenizer\"}");
        String json = "{'model': {'vocab': {'a': 0, '▁': 1}, 'merges': []}}";
        assertThat(load(json).encode("a", false)).containsExactly(1, 0);
        Files.writeString(folder.resolve("config.json"), "{\"model_type\": \"mistral\"}");
        assertThat(load(json).encode("a", false)).containsExactly(0);
    }
}
