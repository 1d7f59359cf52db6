package dev.lungo.cpu.x86;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The native suites skip what detection denies, so detection is held to the kernel's own report. */
class CpuFeaturesTest {
    @Test
    void featuresAreThoseThatLinuxReports() {
        assertThat(CpuFeatures.here().features())
                .containsExactlyInAnyOrderElementsOf(Stream.of(CpuFeatures.Feature.values())
                        .filter(feature ->
                                CpuInfo.flags().contains(feature.name().toLowerCase(Locale.ROOT)))
                        .toList());
    }

    @Test
    void knowsZen4AsLinuxDoes() {
        assertThat(CpuFeatures.here().zen4())
                .isEqualTo(CpuInfo.field("vendor_id").equals("AuthenticAMD")
                        && CpuInfo.field("cpu family").equals("25")
                        && CpuInfo.flags().contains("avx512f"));
    }
}
