package dev.lungo.cuda.cupti;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cuda.driver.DriverFunction;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("stand-in")
class TracerFaultsTest {
    @AfterEach
    void reset() {
        StandIn.reset();
    }

    @Test
    void cuptiLeavesTheProcessThoughASpanOutlivesTheCapture() {
        try (Decoder decoder = new Decoder()) {
            decoder.step();
            Map<String, Long> before = StandIn.live();
            DirectCapture capture = Decoder.capture("");
            try (Span _ = Profiler.global().operation("long");
                    capture) {
                decoder.step();
                assertThat(StandIn.live()).isNotEqualTo(before);
            }
            assertThat(StandIn.live()).isEqualTo(before);
        }
    }

    @Test
    void aVirtualThreadPushesNoId() throws InterruptedException {
        try (Decoder _ = new Decoder();
                DirectCapture capture = Decoder.capture("")) {
            long before = StandIn.calls(CuptiFunction.cuptiActivityPushExternalCorrelationId);
            Thread.startVirtualThread(
                            () -> Profiler.global().operation("virtual").close())
                    .join();
            Profiler.global().operation("platform").close();

            assertThat(StandIn.calls(CuptiFunction.cuptiActivityPushExternalCorrelationId))
                    .isEqualTo(before + 1);
            assertThat(Slices.of(capture).names("cpu_op")).contains("virtual", "platform");
        }
    }

    @ParameterizedTest
    @CsvSource({"cuptiSetThreadIdType, 1", "cuptiActivityRegisterCallbacks, 1", "cuptiActivityEnable, 4"})
    void aFailedStartIsUndoneAndCostsOnlyAWarning(CuptiFunction function, int nth) {
        try (Decoder decoder = new Decoder()) {
            decoder.step();
            Map<String, Long> before = StandIn.live();
            StandIn.fail(function, nth, 39);

            assertOnlyTheHostIsTraced(decoder, function + " failed");
            assertThat(StandIn.live()).isEqualTo(before);
        }
    }

    @Test
    void anUnknownReleaseIsRefusedByName() {
        StandIn.set(StandIn.Setting.CUPTI_VERSION, 139901);
        try (Decoder decoder = new Decoder()) {
            assertOnlyTheHostIsTraced(decoder, "is CUPTI 13.99");
        }
    }

    @Test
    void aMissingLibraryIsNamed(@TempDir Path folder) throws IOException {
        for (String library : List.of("libcuda.so.1", "libnvrtc.so.13")) {
            Files.createSymbolicLink(folder.resolve(library), StandIn.folder().resolve(library));
        }
        try (Decoder decoder = new Decoder(LibrarySearch.only(List.of(folder)))) {
            assertOnlyTheHostIsTraced(decoder, "pip install 'nvidia-cuda-cupti");
        }
    }

    @Test
    void aCapBelowOneBufferEndsTheCaptureAndNotTheStep() {
        try (Decoder decoder = new Decoder();
                DirectCapture capture = Decoder.capture("ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB=3")) {
            assertThat(decoder.step()).doesNotContain(Float.NaN);
            assertThat(Profiler.global().isRecording()).isFalse();
            assertThat(Slices.of(capture).in("kernel")).isEmpty();
        }
    }

    @Test
    void aGraphWhoseNodesCannotBeCountedIsStillReplayed() {
        try (Decoder decoder = new Decoder()) {
            StandIn.fail(DriverFunction.cuGraphGetNodes, 1, 1);
            decoder.step();
            long before = StandIn.calls(DriverFunction.cuGraphLaunch);
            decoder.step();

            assertThat(StandIn.calls(DriverFunction.cuGraphLaunch)).isEqualTo(before + 1);
        }
    }

    private static void assertOnlyTheHostIsTraced(Decoder decoder, String warning) {
        try (DirectCapture capture = Decoder.capture("")) {
            decoder.step();
            Slices trace = Slices.of(capture);

            assertThat(capture.warnings()).anySatisfy(line -> assertThat(line).contains(warning));
            assertThat(trace.in("kernel")).isEmpty();
            assertThat(trace.in("cpu_op")).isNotEmpty();
        }
    }

    @Test
    void anUnfinishedRecordIsCountedAndCuptiIsStillDetached() {
        try (Decoder decoder = new Decoder();
                DirectCapture capture = Decoder.capture("")) {
            decoder.step();
            long detached = StandIn.calls(CuptiFunction.cuptiFinalize);
            StandIn.fail(CuptiFunction.cuptiActivityGetNextRecord, 2, CuptiHeader.CUPTI_ERROR_INVALID_KIND);
            Slices.of(capture);
            assertThat(capture.counters()).containsEntry("unknown_record_kind", 1L);
            assertThat(StandIn.calls(CuptiFunction.cuptiFinalize)).isEqualTo(detached + 1);
        }
    }
}
