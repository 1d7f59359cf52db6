package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConversationTest {
    /** One token for each message, so that a prompt's length counts the turns. */
    private static final String COUNTING_TEMPLATE =
            "{% for m in messages %}{{ 'x' * (600 if m.content == 'long' else 1) }}{% endfor %}";

    @Test
    void turnsAreRememberedUntilClearedAndARefusedOneIsNot() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console console = new Console(
                InputStream.nullInputStream(),
                OutputStream.nullOutputStream(),
                new PrintStream(err, true, UTF_8),
                Cli.TERMINALS);
        try (Model model = Lungo.load(
                Cli.LLAMA, LoadOptions.builder().chatTemplate(COUNTING_TEMPLATE).build())) {
            Conversation chat = new Conversation(
                    model, "Be brief.", GenerationOptions.builder().maxTokens(2).build());
            for (String line : List.of("one", " ", "two", "long", "three", "/clear", "four")) {
                assertThat(chat.take(line, console)).isTrue();
            }
            assertThat(chat.take("/exit ", console)).isFalse();
        }
        assertThat(err.toString(UTF_8))
                .hasLineCount(6)
                .containsSubsequence(
                        "prompt: 2 ",
                        "prompt: 4 ",
                        "lungo: ",
                        "605",
                        "512",
                        "/clear",
                        "prompt: 6 ",
                        "forgotten",
                        "prompt: 2 ");
    }
}
