package dev.lungo.cuda.headers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.nvrtc.Nvrtc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("toolkit")
class ToolkitTest {
    @ParameterizedTest
    @EnumSource
    void nvrtcIsThePinnedOne(Toolkit toolkit) {
        String version = new Nvrtc(toolkit.libraries()).version();

        assertThat(toolkit.pins(Toolkit.root())).content().contains("nvidia-cuda-nvrtc==" + version + ".");
    }

    @Test
    void aMissingOrOutdatedToolkitSaysToRunTheCheck(@TempDir Path root) throws IOException {
        Files.createDirectories(root.resolve("tools"));
        Files.writeString(Toolkit.NEWEST.pins(root), "nvidia-cublas==2\n");
        assertThatThrownBy(() -> Toolkit.NEWEST.folder(root)).hasMessageContaining("Run ./check");

        Path folder = Files.createDirectories(root.resolve(".cache/nvidia/newest"));
        Files.writeString(folder.resolve("requirements.txt"), "nvidia-cublas==1\n");
        assertThatThrownBy(() -> Toolkit.NEWEST.folder(root)).hasMessageContaining("Run ./check");

        Files.writeString(folder.resolve("requirements.txt"), "nvidia-cublas==2\n");
        assertThat(Toolkit.NEWEST.folder(root)).isEqualTo(folder);
    }
}
