package dev.lungo.models;

import static dev.lungo.models.Fixtures.json;
import static dev.lungo.models.Fixtures.model;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a checkpoint says about text: its tokenizer, template, end tokens and sampling. */
class TextSettingsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"qwen3", "qwen3/model.gguf"})
    void bothFormatsGiveTheSameText(String name) throws IOException {
        try (Checkpoint checkpoint = Checkpoint.open(model(name))) {
            int[] ids = checkpoint.tokenizer().encode("<|im_start|>The sky is blue because the air", false);

            assertThat(Files.readString(model("qwen3/tokens.json")))
                    .startsWith(Arrays.toString(ids).replace(']', ','));
            assertThat(checkpoint.chatTemplate()).isEqualTo(Files.readString(model("qwen3/chat_template.jinja")));
            assertThat(checkpoint.specialTokens())
                    .isEqualTo(Map.of("bos_token", "<|endoftext|>", "eos_token", "<|im_end|>"));
            assertThat(checkpoint.endTokens(checkpoint.tokenizer())).containsExactly(0, 2);
            assertThat(checkpoint.samplingDefaults())
                    .isEqualTo(new SamplingDefaults(name.endsWith("gguf") ? null : true, 0.6f, 20, 0.95f, null, null));
        }
    }

    @Test
    void aFolderWithoutAModelStillGivesItsText() throws IOException {
        for (String name : List.of("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")) {
            Files.copy(model("llama").resolve(name), folder.resolve(name));
        }
        try (Checkpoint checkpoint = Checkpoint.open(folder)) {
            assertThat(checkpoint.endTokens(checkpoint.tokenizer())).containsExactly(2);
            assertThat(checkpoint.chatTemplate()).contains("<|im_start|>");
            assertThat(checkpoint.samplingDefaults()).hasAllNullFieldsOrProperties();
            assertThatThrownBy(() -> checkpoint.network(null)).hasMessageContaining("has no config.json");
        }
    }

    @Test
    void aGgufWithoutTensorsGivesItsTextAndOnlyControlTokensEndIt() throws IOException {
        SparseLlama file = new SparseLlama()
                .set("general.architecture", "novel")
                .set("tokenizer.ggml.model", "gpt2")
                .set("tokenizer.ggml.pre", "gpt-2")
                .set("tokenizer.ggml.tokens", List.of("a", "b", "ab", "</s>", "<|eot_id|>", "<stop>", "<turn>"))
                .set("tokenizer.ggml.token_type", List.of(1, 1, 1, 1, 3, 3, 3))
                .set("tokenizer.ggml.merges", List.of("a b"))
                .set("tokenizer.ggml.eos_token_id", 5)
                .set("tokenizer.ggml.eot_token_id", 6)
                .set("tokenizer.ggml.padding_token_id", -1);
        file.tensors.clear();

        try (Checkpoint checkpoint = Checkpoint.open(file.gguf(folder))) {
            assertThat(checkpoint.tokenizer().encode("aba", false)).containsExactly(2, 0);
            assertThat(checkpoint.specialTokens()).isEqualTo(Map.of("eos_token", "<stop>"));
            assertThat(checkpoint.endTokens(checkpoint.tokenizer())).containsExactly(4, 5, 6);
            assertThat(checkpoint.endTokens(null)).containsExactly(5, 6);
            assertThat(checkpoint.chatTemplate()).isNull();
        }
    }

    @Test
    void aModelMayLackATokenizer() throws IOException {
        for (Path model : List.of(new SparseLlama().gguf(folder), new SparseLlama().safetensors(folder))) {
            try (Checkpoint checkpoint = Checkpoint.open(model)) {
                assertThat(checkpoint.hasTokenizer()).isFalse();
                assertThat(checkpoint.endTokens(null)).isEmpty();
                assertThatThrownBy(checkpoint::tokenizer).isInstanceOf(ModelFileException.class);
            }
        }
    }

    @Test
    void endTokensComeFromEveryFileThatDeclaresOne() throws IOException {
        Fixtures.configure(Fixtures.copy(model("llama-tied"), folder), "'eos_token_id': 7");
        json(folder.resolve("generation_config.json"), "{'eos_token_id': [8, 9, -1]}");

        assertThat(this.<Iterable<Integer>>read(c -> c.endTokens(c.tokenizer())))
                .containsExactly(2, 7, 8, 9);
    }

    @Test
    void eachPlaceForATemplateOutranksTheOlderOnes() throws IOException {
        Path config = folder.resolve("tokenizer_config.json");
        json(config, "{}");
        assertThat(read(Checkpoint::chatTemplate)).isNull();

        json(folder.resolve("chat_template.json"), "{'chat_template': 'processor'}");
        assertThat(read(Checkpoint::chatTemplate)).isEqualTo("processor");

        json(config, "{'chat_template': [{'name': 'rag', 'template': 'x'}, {'name': 'default', 'template': 'named'}]}");
        assertThat(read(Checkpoint::chatTemplate)).isEqualTo("named");

        json(config, "{'chat_template': 'plain'}");
        assertThat(read(Checkpoint::chatTemplate)).isEqualTo("plain");

        Files.writeString(folder.resolve("chat_template.jinja"), "file");
        assertThat(read(Checkpoint::chatTemplate)).isEqualTo("file");
    }

    @Test
    void specialTokensAreReadInEverySpelling() throws IOException {
        json(folder.resolve("config.json"), "{'model_type': 'gpt2'}");
        assertThat(read(Checkpoint::specialTokens)).containsEntry("eos_token", "<|endoftext|>");

        json(
                folder.resolve("tokenizer_config.json"),
                "{'bos_token': {'content': '<b>'}, 'unk_token': null, 'add_bos_token': true}");
        json(folder.resolve("special_tokens_map.json"), "{'eos_token': '<e>'}");
        assertThat(read(Checkpoint::specialTokens)).isEqualTo(Map.of("bos_token", "<b>", "eos_token", "<e>"));
    }

    private <T> T read(Function<Checkpoint, T> part) {
        try (Checkpoint checkpoint = Checkpoint.open(folder)) {
            return part.apply(checkpoint);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void filesSavedOnWindowsGiveTheSameText(Charset charset) throws IOException {
        Fixtures.copy(model("qwen3"), folder);
        for (String name : List.of("config", "generation_config", "tokenizer", "tokenizer_config")) {
            Path file = folder.resolve(name + ".json");
            Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"), charset);
        }
        Files.writeString(folder.resolve("chat_template.jinja"), "\uFEFF{{ 'é' }}", charset);

        try (Checkpoint checkpoint = Checkpoint.open(folder)) {
            int[] ids = checkpoint.tokenizer().encode("<|im_start|>The sky is blue because the air", false);
            assertThat(Files.readString(model("qwen3/tokens.json")))
                    .startsWith(Arrays.toString(ids).replace(']', ','));
            assertThat(checkpoint.chatTemplate()).isEqualTo("{{ 'é' }}");
            assertThat(checkpoint.endTokens(checkpoint.tokenizer())).containsExactly(0, 2);
        }
    }

    /** The second place lies beyond the first buffer of a file that is streamed. */
    @ParameterizedTest
    @ValueSource(strings = {"tokenizer.json", "tokenizer_config.json", "chat_template.jinja"})
    void aFileInLatin1IsRefused(String name) throws IOException {
        Fixtures.copy(model("qwen3"), folder);
        for (int place : new int[] {0, 100_000}) {
            Files.writeString(folder.resolve(name), " ".repeat(place) + "{\"note\": \"café\"}", ISO_8859_1);
            assertTextIsRefused("not UTF-8");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tokenizer.json", "chat_template.jinja"})
    void noOtherFileIsTakenInPlaceOfABrokenLink(String name) throws IOException {
        Fixtures.copy(model("qwen3"), folder);
        json(folder.resolve("tokenizer_config.json"), "{'chat_template': 'older'}");
        Files.delete(folder.resolve(name));
        Files.createSymbolicLink(folder.resolve(name), Path.of("../blobs/gone"));

        assertTextIsRefused(name + " is a link to ../blobs/gone");
    }

    private void assertTextIsRefused(String words) {
        try (Checkpoint checkpoint = Checkpoint.open(folder)) {
            assertThatThrownBy(() -> {
                        checkpoint.tokenizer();
                        checkpoint.chatTemplate();
                    })
                    .isInstanceOf(ModelFileException.class)
                    .hasMessageContaining(words);
        }
    }
}
