package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.Lungo;
import dev.lungo.Model;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EmbedCommandTest {
    private static final Path MODEL = Cli.MODELS.resolveSibling("retrieval").resolve("bert-embedder");

    @Test
    void eachLineGivesOneListWhateverEndsIt() {
        try (Model model = Lungo.load(MODEL)) {
            assertThat(Cli.piping("\ufeffthe sky\r\n\nair", "embed", MODEL, "--file", "-")
                            .result()
                            .lines())
                    .containsExactlyElementsOf(Stream.of("the sky", "", "air")
                            .map(model::embed)
                            .map(Arrays::toString)
                            .toList());
        }
    }

    @Test
    void aLongLineIsNamedUnlessItMayBeCut() {
        String lines = "air\n" + "sky ".repeat(400);

        Cli.piping(lines, "embed", MODEL, "-f", "-").assertFails(1, "Text 2 has 402 tokens");
        assertThat(Cli.piping(lines, "embed", MODEL, "-f", "-", "--truncate", "--dimensions", 3)
                        .result()
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.split(",", -1).length == 3);
    }

    @Test
    void theWrongKindOfModelIsRefused() {
        Cli.piping("air", "embed", Cli.LLAMA, "-f", "-").assertFails(1, "cannot embed");
        Cli.lungo("run", MODEL, "Hi").assertFails(1, "is an embedder");
    }
}
