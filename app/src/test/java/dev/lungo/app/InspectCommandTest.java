package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectCommandTest {
    @Test
    void showsSettingsTensorsAndMemory() {
        // 2 layers of 2 heads of 16 floats, for keys and for values.
        assertThat(Cli.lungo("inspect", Cli.LLAMA.resolve("model.gguf"), "--kv-type", "f32", "-c", 100)
                        .result())
                .containsPattern("architecture +llama\n")
                .containsPattern("layers +2\n")
                .contains("512 B a token as f32, 50.0 KB for 100 tokens")
                .containsPattern("token_embd.weight +F32 +\\[320, 64] +80.0 KB");
    }

    @Test
    void aQuantisedCacheCountsItsScales() {
        // 2 layers of 2 heads of 16 bytes and one scale, for keys and for values.
        assertThat(Cli.lungo(Cli.words("inspect MODEL --kv-type q8_0")).result())
                .contains("144 B a token as q8_0");
    }

    @Test
    void graphShowsTheThunks() {
        assertThat(Cli.lungo(Cli.words("inspect MODEL --graph")).result()).contains("thunks", "blk.1.");
    }

    @Test
    void aModelThatCannotRunIsShownAndCannotSteerTheTerminal(@TempDir Path temp) throws IOException {
        Cli.replaceIn(Cli.copyOfLlama(temp).resolve("config.json"), "\"llama\"", "\"x\\u001b[2J\\u009b\"");
        assertThat(Cli.on(Cli.TERMINALS, InputStream.nullInputStream(), "inspect", temp)
                        .result())
                .contains("cannot run", "embed_tokens", "[2J")
                .doesNotContain("\033", "\u009b");
    }
}
