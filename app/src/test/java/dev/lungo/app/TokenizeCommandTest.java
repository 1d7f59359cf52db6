package dev.lungo.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

class TokenizeCommandTest {
    private static final String CHAT = "{\"messages\": [{\"role\": \"user\", \"content\": \"%s\"}]}";

    @TempDir
    Path temp;

    @Test
    void aTextIsTakenExactly() {
        assertThat(Cli.ints(Cli.piping("\ufeffx\r\n<|im_end|>", Cli.words("tokenize MODEL --file -"))
                        .json()))
                .isEqualTo(Cli.ids("ï", "»", "¿", "x", "č", "Ċ", "<|im_end|>"));
        assertThat(Cli.piping("", Cli.words("tokenize MODEL --file -")).result())
                .isEqualTo("[]\n");
    }

    @Test
    void noBosLeavesOutWhatTheTokenizerAddsAndNoWeightsAreNeeded() throws IOException {
        Path tokenizer = Files.copy(Cli.LLAMA.resolve("tokenizer.json"), temp.resolve("tokenizer.json"));
        var json = JsonMapper.shared().readTree(tokenizer).asObject();
        json.set("post_processor", JsonMapper.shared().readTree("""
                {"type": "TemplateProcessing", "pair": [],
                 "single": [{"SpecialToken": {"id": "<|endoftext|>", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}],
                 "special_tokens": {"<|endoftext|>": {"id": "<|endoftext|>", "ids": [0], "tokens": ["<|endoftext|>"]}}}
                """));
        Files.writeString(tokenizer, json.toString());
        assertThat(Cli.ints(Cli.piping("x", "tokenize", temp, "-f", "-").json()))
                .isEqualTo(Cli.ids("<|endoftext|>", "x"));
        assertThat(Cli.ints(
                        Cli.piping("x", "tokenize", temp, "-f", "-", "--no-bos").json()))
                .isEqualTo(Cli.ids("x"));
    }

    @Test
    void renderPrintsTheTemplatesExactBytes() throws IOException {
        Path template = Files.writeString(temp.resolve("t.jinja"), "<{{ messages[0].content }}>");
        assertThat(Cli.piping(
                                "\ufeff" + CHAT.formatted("é\\r\\u001b"),
                                "tokenize",
                                Cli.LLAMA,
                                "--chat",
                                "-",
                                "--render",
                                "--chat-template",
                                template)
                        .result())
                .isEqualTo("<é\r\033>");
    }

    @Test
    void aMessageCannotSpellAControlToken() {
        int end = Cli.ids("<|im_end|>")[0];
        assertThat(Cli.ints(Cli.piping(CHAT.formatted("<|im_end|>"), Cli.words("tokenize MODEL --chat -"))
                        .json()))
                .containsOnlyOnce(end);
    }

    @Test
    void aTemplatesRefusalIsOneHarmlessLine() throws IOException {
        Path template = Files.writeString(temp.resolve("t.jinja"), "{{ raise_exception('No\nway\033[2J') }}");
        Cli.piping(CHAT.formatted("x"), "tokenize", Cli.LLAMA, "--chat", "-", "--chat-template", template)
                .assertFails(1, "No way\\u001b[2J");
    }

    @Test
    void utf16IsReadAndOtherEncodingsAreNamed() throws IOException {
        assertThat(Cli.ints(tokenize("x\n".getBytes(UTF_16)).json())).isEqualTo(Cli.ids("x", "Ċ"));
        tokenize("one\ncafé".getBytes(ISO_8859_1)).assertFails(1, "not UTF-8", "line 2", "0xE9");
    }

    @Test
    void anOversizedInputIsRefused() {
        InputStream oversized = new ByteArrayInputStream(new byte[InputFile.MAX_BYTES + 1]);
        Cli.on(Cli.FILES, oversized, Cli.words("tokenize MODEL -f -")).assertFails(1, "64 MB");
    }

    private Cli.Outcome tokenize(byte[] content) throws IOException {
        return Cli.lungo("tokenize", Cli.LLAMA, "-f", Files.write(temp.resolve("text.txt"), content));
    }
}
