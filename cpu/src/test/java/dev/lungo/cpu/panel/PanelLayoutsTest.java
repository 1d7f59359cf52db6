package dev.lungo.cpu.panel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.graph.weights.ElementType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PanelLayoutsTest {
    @ParameterizedTest
    @EnumSource
    void aTypeTakesWhatItDoesInItsFileOrWhatTheDocumentationSays(ElementType type) throws IOException {
        PanelLayout layout = PanelLayouts.of(type);
        double stored = 8.0 * type.blockBytes() / type.blockElements();
        double loaded = 8.0 * layout.rowBytes() / layout.inputs();
        String start = "| " + type + " | ";
        String row = String.format(Locale.ROOT, "%s%.2f | %.2f | %.2f× |", start, stored, loaded, loaded / stored);

        assertThat(Files.readAllLines(Path.of(System.getProperty("lungo.root"), "docs", "models.md")))
                .filteredOn(line -> line.startsWith(start))
                .isEqualTo(layout.rowBytes() == type.bytes(layout.inputs()) ? List.of() : List.of(row));
    }
}
