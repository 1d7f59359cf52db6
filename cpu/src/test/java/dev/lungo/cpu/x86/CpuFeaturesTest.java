package dev.lungo.cpu.x86;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The native suites skip what detection denies, so detection is held to the kernel's own report. */
class CpuFeaturesTest {
    @Test
    void featuresAreThoseThatLinuxReports() throws IOException {
        Path report = Path.of("/proc/cpuinfo");
        List<String> flags = (Files.exists(report) ? Files.readAllLines(report) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("flags"))
                        .limit(1)
                        .flatMap(line -> Stream.of(line.split(" ")))
                        .toList();
        assertThat(CpuFeatures.here().features())
                .containsExactlyInAnyOrderElementsOf(Stream.of(CpuFeatures.Feature.values())
                        .filter(feature -> flags.contains(feature.name().toLowerCase(Locale.ROOT)))
                        .toList());
    }

    @Test
    void knowsZen4AsLinuxDoes() throws IOException {
        Path report = Path.of("/proc/cpuinfo");
        String text = Files.exists(report) ? Files.readString(report) : "";
        assertThat(CpuFeatures.here().zen4())
                .isEqualTo(text.contains("AuthenticAMD")
                        && text.contains("cpu family\t: 25\n")
                        && text.contains(" avx512f "));
    }
}
