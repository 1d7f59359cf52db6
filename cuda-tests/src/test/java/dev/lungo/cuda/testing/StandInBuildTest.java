package dev.lungo.cuda.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("stand-in")
class StandInBuildTest {
    @TempDir
    private Path folder;

    private Path sources;

    @BeforeEach
    void writeSources() throws IOException {
        sources = folder.resolve("sources");
        try (Stream<Path> parts = Files.list(StandInBuild.ofThisCheckout().sources())) {
            for (Path part : parts.filter(Files::isDirectory).toList()) {
                Files.createDirectories(sources.resolve(part.getFileName()));
            }
        }
        Files.writeString(sources.resolve("gpu/answer.cpp"), "int answer() { return 1; }");
    }

    @Test
    void librariesAreBuiltAgainOnlyWhenASourceChanges() throws IOException {
        Path first = build("g++");
        assertThat(first.resolve("libcuda.so.1")).isRegularFile();
        assertThat(build("no-such-compiler")).isEqualTo(first);

        Files.writeString(sources.resolve("gpu/answer.cpp"), "int answer() { return misspelt; }");
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> build("g++"))
                    .hasMessageContainingAll("cannot build the stand-in's libstand-in.so", "misspelt");
        }
    }

    @Test
    void aMissingCompilerIsNamedWithItsRemedy() {
        assertThatThrownBy(() -> build("no-such-compiler"))
                .hasMessageContainingAll("needs no-such-compiler", "apt install g++");
    }

    private Path build(String compiler) {
        return new StandInBuild(sources, folder.resolve("built"), compiler).folder();
    }
}
