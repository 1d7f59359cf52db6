package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class DownloadProgressTest {
    @Test
    void aLogGetsAFewPlainLines() {
        assertThat(download(StreamKind.FILE))
                .startsWith("Downloading a\\u001b.gguf: 0 B of 100.0 MB\n")
                .endsWith("Downloaded a\\u001b.gguf (100.0 MB)\n")
                .doesNotContain("\r")
                .hasSizeLessThan(500);
    }

    @Test
    void aTerminalGetsOneBarThatEndsFull() {
        assertThat(download(StreamKind.TERMINAL))
                .contains("\r", "100%")
                .containsOnlyOnce("\n")
                .endsWith("\n")
                .doesNotContain("\033");
    }

    private static String download(StreamKind kind) {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        DownloadProgress progress = new DownloadProgress(new PrintStream(err, true, UTF_8), kind);
        for (long megabytes = 0; megabytes <= 100; megabytes++) {
            progress.progress("a\033.gguf", megabytes << 20, 100 << 20);
        }
        return err.toString(UTF_8);
    }
}
