package dev.lungo.runtime.profiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureRequestTest {
    @Test
    void commentsCaseSpacesAndWindowsLineEndsAreAllowed() {
        CaptureRequest request = CaptureRequest.parse(
                "\uFEFF# why\r\n\r\n activities_duration_secs = 2 # long\r\nACTIVITY_TYPES=kernel, CPU_OP\r\nREQUEST_TRACE_ID=run#7");
        assertThat(request.duration()).hasSeconds(2);
        assertThat(request.categories()).containsExactlyInAnyOrder(Category.KERNEL, Category.CPU_OP);
        assertThat(request.text(RequestKey.REQUEST_TRACE_ID)).isEqualTo("run#7");
        assertThat(request.warnings()).isEmpty();
    }

    @Test
    void anUnknownKeyOnlyWarns() {
        assertThat(CaptureRequest.parse("\nSAMPLES_PER_REPORT=1").warnings())
                .singleElement()
                .asString()
                .contains("Line 2", "SAMPLES_PER_REPORT");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            no equals sign | KEY=value
            =5 | KEY=value
            ACTIVITIES_DURATION_MSECS=0 | from 1
            ACTIVITIES_DURATION_MSECS=1.5 | whole number
            ACTIVITIES_ITERATIONS=-1 | whole number
            PROFILE_START_TIME=99999999999999999999999 | whole number
            HTA_NAMES=perhaps | true or false
            ACTIVITY_TYPES=kernel,nonsense | cpu_op
            ACTIVITIES_LOG_FILE=.. | name of a file
            """)
    void aBadLineIsNamed(String line, String advice) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CaptureRequest.parse("\n" + line))
                .withMessageContainingAll("Line 2", advice);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/tmp/trace.json", "../trace.json", "below/trace.json"})
    void aConfinedRequestCannotNameAFolder(String file) {
        CaptureRequest request = CaptureRequest.parse("ACTIVITIES_LOG_FILE=" + file);
        assertThatIllegalArgumentException().isThrownBy(() -> request.confinedTo(Path.of("traces")));
    }

    @ParameterizedTest
    @CsvSource({"a.json, a_77.json", "a.json.gz, a_77.json.gz", "a, a_77"})
    void theProcessIdJoinsTheName(String asked, String written) {
        assertThat(CaptureRequest.parse("ACTIVITIES_LOG_FILE=" + asked).file(77, 1))
                .hasFileName(written);
    }

    @Test
    void aHugeRequestIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CaptureRequest.parse("#".repeat(70_000)))
                .withMessageContaining("65536");
    }
}
