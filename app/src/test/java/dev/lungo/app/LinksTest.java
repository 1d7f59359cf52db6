package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Symbolic links in the place of the files that commands read and write. */
class LinksTest {
    private static final Path TRACE = Cli.MODELS.resolveSibling("traces").resolve("pytorch.json");

    @TempDir
    Path temp;

    @ParameterizedTest
    @CsvSource({
        "score MODEL -f - --logits LINK, NUMPY",
        "score MODEL -f - --profile LINK, lungoFormat",
        "trace report TRACE -o LINK, <html"
    })
    void aResultGoesThroughALink(String command, String content) throws IOException {
        Path file = Files.createFile(temp.resolve("my result (2)"));
        Path link = Files.createSymbolicLink(temp.resolve("latest"), file.getFileName());

        run(command, link).result();

        assertThat(link).isSymbolicLink();
        assertThat(file).content().contains(content);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "inspect LINK",
                "tokenize MODEL -f LINK",
                "trace summary LINK",
                "score MODEL -f - --logits LINK",
                "score MODEL -f - --profile LINK",
                "trace report TRACE -o LINK"
            })
    void aBrokenLinkIsNamedAndLeftAlone(String command) throws IOException {
        for (String target : new String[] {"absent", "latest"}) {
            Path link = Files.createSymbolicLink(temp.resolve("latest"), Path.of(target));

            run(command, link).assertFails(1, link + " is a link to " + target);

            assertThat(link).isSymbolicLink();
            Files.delete(link);
        }
    }

    @Test
    void aBrokenLinkAboveAFileIsNamed() throws IOException {
        Path link = Files.createSymbolicLink(temp.resolve("disk"), Path.of("unplugged"));

        run("inspect LINK", link.resolve("models/a.gguf")).assertFails(1, link + " is a link to unplugged");
    }

    private static Cli.Outcome run(String command, Path link) {
        return Cli.piping(
                "the sky",
                Stream.of(Cli.words(command))
                        .map(word -> word.equals("LINK") ? link : word.equals("TRACE") ? TRACE : word)
                        .toArray());
    }
}
