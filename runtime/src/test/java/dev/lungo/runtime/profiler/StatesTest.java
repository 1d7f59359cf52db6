package dev.lungo.runtime.profiler;

import static dev.lungo.runtime.profiler.Capture.Status.ABANDONED;
import static dev.lungo.runtime.profiler.Capture.Status.COLLECTING;
import static dev.lungo.runtime.profiler.Capture.Status.FAILED;
import static dev.lungo.runtime.profiler.Capture.Status.PENDING;
import static dev.lungo.runtime.profiler.Capture.Status.PROCESSING;
import static dev.lungo.runtime.profiler.Capture.Status.REFUSED;
import static dev.lungo.runtime.profiler.Capture.Status.WARMING_UP;
import static dev.lungo.runtime.profiler.Capture.Status.WRITTEN;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.lungo.runtime.profiler.Rig.Written;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatesTest {
    private static final String SMALL_CAP = "ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB=1";

    private final Rig rig = new Rig();
    private final Profiler profiler = rig.profiler;
    private final List<String> calls = rig.device.calls;

    @TempDir
    Path folder;

    @Test
    void byDefaultACaptureWaitsTwoSecondsWarmsUpForFiveAndRecordsForAHalf() throws IOException {
        Capture capture = rig.request(folder);
        assertThat(rig.tickAt(1.5)).isEqualTo(Rig.SECOND / 2);
        assertThat(capture.status()).isEqualTo(PENDING);
        assertThat(calls).isEmpty();

        assertThat(rig.tickAt(2)).isEqualTo(Rig.SECOND);
        assertThat(capture.status()).isEqualTo(WARMING_UP);
        assertThat(calls).startsWith("clear", "enable");
        profiler.operation("too early").close();
        assertThat(rig.tickAt(6.75)).isEqualTo(Rig.SECOND / 4);
        assertThat(profiler.isRecording()).isFalse();

        assertThat(rig.tickAt(7)).isEqualTo(Rig.SECOND / 2);
        assertThat(capture.status()).isEqualTo(COLLECTING);
        profiler.operation("in time").close();
        rig.tickAt(7.499);
        assertThat(capture.status()).isEqualTo(COLLECTING);

        assertThat(rig.tickAt(7.5)).isEqualTo(Ticker.IDLE);
        profiler.operation("too late").close();
        assertThat(Written.of(capture).names("cpu_op")).containsExactly("in time");
        assertThat(calls).containsOnlyOnce("enable", "disable", "read").endsWith("disable", "flush", "read", "clear");
    }

    @Test
    void warmUpThrowsRecordsAwayExceptJustBeforeTheStart() throws IOException {
        Capture capture = rig.request(folder);
        rig.tickAt(2);
        rig.device.kernel("thrown away", 1, 1, 2_500_000, 7_100_000);
        rig.tickAt(3);
        rig.device.kernel("kept", 2, 2, 6_000_000, 7_100_000);
        rig.tickAt(6.5);
        rig.tickAt(7);
        rig.tickAt(7.5);
        assertThat(Written.of(capture).names("kernel")).containsExactly("kept");
    }

    @Test
    void stepsDoNotMoveACaptureByTimeNorDoesAChangeOfTheDate() {
        Capture capture = rig.request(folder);
        rig.at(60_000_000);
        steps(3);
        assertThat(capture.status()).isEqualTo(PENDING);
        rig.dateErrorNanos = -3600 * Rig.SECOND;
        rig.tickAt(60);
        assertThat(capture.status()).isEqualTo(COLLECTING);
    }

    @Test
    void oneStartTimeLinesRanksUp() {
        Capture capture =
                rig.request(folder, "PROFILE_START_TIME=" + (Rig.EPOCH_MILLIS + 30_000), "ACTIVITIES_DURATION_SECS=2");
        assertThat(Stream.of(24.999, 25.0, 29.999, 30.0, 31.999, 32.0).map(seconds -> {
                    rig.tickAt(seconds);
                    return capture.status();
                }))
                .containsExactly(PENDING, WARMING_UP, WARMING_UP, COLLECTING, COLLECTING, WRITTEN);
    }

    @Test
    void atStep123WithRoundUp50ItWarmsUpAt148AndRecords150To152() throws IOException {
        steps(124);
        Capture capture = rig.request(
                folder,
                "PROFILE_START_ITERATION_ROUNDUP=50",
                "ACTIVITIES_WARMUP_ITERATIONS=2",
                "ACTIVITIES_ITERATIONS=3",
                "PROFILE_START_TIME=1");
        Map<Capture.Status, Integer> firstSeen = new LinkedHashMap<>();
        for (int step = 124; step < 160; step++) {
            steps(1);
            firstSeen.putIfAbsent(capture.status(), step);
            rig.tickAt(100 * step);
            firstSeen.putIfAbsent(capture.status(), step);
        }
        assertThat(firstSeen)
                .containsExactly(
                        entry(PENDING, 124),
                        entry(WARMING_UP, 148),
                        entry(COLLECTING, 150),
                        entry(PROCESSING, 153),
                        entry(WRITTEN, 153));
        assertThat(Written.of(capture).names("user_annotation"))
                .containsExactly("ProfilerStep#150", "ProfilerStep#151", "ProfilerStep#152");
    }

    @ParameterizedTest
    @CsvSource({"20, 20", "3, 11"})
    void aStartThatIsTooNearMovesToAfterTheWarmUp(int asked, int start) throws IOException {
        steps(10);
        Capture capture = rig.request(
                folder,
                "PROFILE_START_ITERATION=" + asked,
                "ACTIVITIES_WARMUP_ITERATIONS=2",
                "ACTIVITIES_ITERATIONS=1");
        for (int step = 10; step < 25; step++) {
            steps(1);
            rig.tickAt(step);
        }
        assertThat(Written.of(capture).names("user_annotation")).containsExactly("ProfilerStep#" + start);
    }

    @Test
    void aStepLeavesTheStoppingToAnotherThreadAndNeverWaitsForIt() throws Exception {
        steps(1);
        Capture capture = rig.request(folder, "PROFILE_START_ITERATION=0", "ACTIVITIES_ITERATIONS=1");
        steps(2);
        assertThat(capture.status()).isEqualTo(PROCESSING);
        assertThat(calls).doesNotContain("disable");

        CompletableFuture<Void> stuck = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        rig.device.onCall = () -> {
            stuck.complete(null);
            released.join();
        };
        Thread ticks = Thread.ofPlatform().daemon().start(profiler::tick);
        stuck.join();
        steps(3);
        assertRefused(rig.request(folder), "has not ended");
        released.complete(null);
        ticks.join();
        assertThat(capture.status()).isEqualTo(WRITTEN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ACTIVITIES_ENABLED=false | ACTIVITIES_ENABLED is false
            PROFILE_START_TIME=1727999999000 | 1000 ms ago
            PROFILE_START_TIME=1728000004999 | nearer than the warm-up
            PROFILE_START_ITERATION=5 | 0 iterations
            PROFILE_START_ITERATION=5;ACTIVITIES_ITERATIONS=1 | No step has run
            """)
    void aRefusalHasItsReasonAndLeavesTheProfilerFree(String lines, String reason) {
        assertRefused(rig.request(folder, lines.split(";")), reason);
        assertThat(calls).isEmpty();
        assertThat(rig.request(folder).status()).isEqualTo(PENDING);
    }

    @Test
    void aFileThatCannotBeWrittenIsRefusedAtOnce() {
        assertRefused(rig.request(folder.resolve("absent")), "no such file or folder");
    }

    @Test
    void aSecondRequestIsRefusedInEveryStateOfTheFirst() {
        Capture first = rig.request(folder);
        Set<Long> ids = new HashSet<>(Set.of(first.id()));
        for (double seconds : new double[] {0, 2, 7}) {
            rig.tickAt(seconds);
            Capture second = rig.request(folder);
            assertRefused(second, "Capture " + first.id());
            assertThat(ids.add(second.id())).isTrue();
        }
        rig.tickAt(8);
        assertThat(rig.request(folder).status()).isEqualTo(PENDING);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 2, 7})
    void aDirectCaptureCancelsARequestedOneAndExcludesOthers(double seconds) {
        Capture requested = rig.request(folder);
        rig.tickAt(seconds);
        try (DirectCapture direct = rig.started()) {
            assertThat(requested.status()).isEqualTo(ABANDONED);
            assertRefused(rig.request(folder), "own capture");
            assertThatIllegalStateException().isThrownBy(rig::started).withMessageContaining("only one");
            rig.tickAt(100);
            profiler.operation("direct").close();
            assertThat(Written.of(direct).names("cpu_op")).containsExactly("direct");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aDirectCaptureRefusesCallsOutOfOrder() {
        DirectCapture capture = profiler.configure(CaptureRequest.parse(""));
        assertThatIllegalStateException().isThrownBy(() -> Written.of(capture)).withMessageContaining("never started");
        capture.start();
        assertThatIllegalStateException().isThrownBy(capture::start).withMessageContaining("only once");
        capture.stop();
        capture.stop();
        assertThatThrownBy(() -> capture.write(folder.resolve("absent/trace.json")))
                .hasMessageContaining("no such file or folder");
        capture.write(folder.resolve("trace.json"));
        assertThat(folder.resolve("trace.json")).content().contains("traceEvents");
        capture.close();
        capture.close();
        assertThatIllegalStateException().isThrownBy(capture::start).withMessageContaining("closed");
        assertThat(calls).containsOnlyOnce("disable");
    }

    @Test
    void theCapDuringTheWarmUpAbandonsTheRequest() {
        Capture capture = rig.request(folder, SMALL_CAP);
        rig.tickAt(2);
        IntStream.range(0, 1025).forEach(i -> rig.device.kernel("k", 1, i, 0, 1));
        rig.tickAt(3);
        assertThat(capture.status()).isEqualTo(ABANDONED);
        assertThat(capture.reason().orElseThrow()).contains("warm-up", "1 MB");
        assertThat(calls).containsOnlyOnce("disable");
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneCapEndsTheWindowForTheHostsRecordsAndForADevices(boolean host) throws IOException {
        Capture capture = rig.request(folder, SMALL_CAP);
        rig.tickAt(7);
        for (int i = 0; i < 50_000; i++) {
            if (host) {
                profiler.operation("op").close();
            } else {
                rig.device.kernel("k", 1, i, 7_000_000, 7_000_000);
            }
        }
        assertThat(capture.status()).isEqualTo(PROCESSING);
        rig.tickAt(7.1);
        Written trace = Written.of(capture);
        assertThat(trace.of(host ? "cpu_op" : "kernel")).hasSizeBetween(1000, (1 << 20) / 64);
        assertThat(trace.counter("stopped_early")).isOne();
        assertThat(capture.counters()).containsEntry("stopped_early", 1L);
        assertThat(capture.warnings()).anyMatch(warning -> warning.contains("ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB"));
    }

    @ParameterizedTest
    @CsvSource({"0, ABANDONED", "2, ABANDONED", "7, WRITTEN"})
    void stoppingOrShuttingDownWritesWhatAnOpenWindowHolds(double seconds, Capture.Status outcome) {
        Capture stopped = rig.request(folder);
        rig.tickAt(seconds);
        stopped.stop();
        rig.tickAt(seconds);
        Capture atExit = rig.request(folder);
        rig.tickAt(2 * seconds);
        profiler.shutDown();
        assertThat(List.of(stopped.status(), atExit.status())).containsOnly(outcome);
        assertThat(profiler.isRecording()).isFalse();
    }

    @Test
    void aFailureToWriteIsReportedAndFreesTheProfiler() throws IOException {
        Path vanishing = Files.createDirectory(folder.resolve("vanishing"));
        Capture capture = rig.request(vanishing);
        rig.tickAt(7);
        Files.delete(vanishing);
        rig.tickAt(8);
        assertThat(capture.status()).isEqualTo(FAILED);
        assertThat(capture.reason().orElseThrow()).contains("no such file or folder");
        assertThat(rig.request(folder).status()).isEqualTo(PENDING);
    }

    @Test
    void aWatchedFileBecomesARequestOnceItHasSettled() throws IOException {
        Path file = Files.writeString(folder.resolve("request"), "# Left from an earlier run.");
        long pid = ProcessHandle.current().pid();
        Path status = folder.resolve("request." + pid + ".status");
        try (Profiler.Registration _ = profiler.watch(file, folder)) {
            rig.tickAt(1);
            rig.tickAt(2);
            assertThat(status).doesNotExist();

            Files.writeString(file, "ACTIVITIES_LOG_FILE=../outside.json");
            rig.tickAt(3);
            assertThat(status).doesNotExist();
            rig.tickAt(4);
            assertThat(status).content().contains("refused", "without a folder");

            // As PowerShell's > writes it.
            Files.writeString(file, "\uFEFFACTIVITIES_LOG_FILE=inside.json\r\nCOLOUR=red", UTF_16LE);
            rig.tickAt(5);
            rig.tickAt(6);
            assertThat(status).content().contains("pending", "COLOUR").doesNotContain("refused");
            rig.tickAt(13);
            rig.tickAt(14);
            assertThat(status).content().contains("written", "stopped_early=0");
            assertThat(folder.resolve("inside_" + pid + ".json")).content().contains("traceEvents");
        }
        assertThat(rig.tickAt(15)).isEqualTo(Ticker.IDLE);
    }

    @Test
    void deletingTheWatchedFileEndsACaptureThatStillWaitsForSteps() throws IOException {
        Path file = folder.resolve("request");
        steps(1);
        try (Profiler.Registration _ = profiler.watch(file, folder)) {
            Files.writeString(file, "PROFILE_START_ITERATION=0\nACTIVITIES_ITERATIONS=50");
            rig.tickAt(1);
            rig.tickAt(2);
            steps(3);
            Files.delete(file);
            rig.tickAt(3);
            rig.tickAt(4);
            assertThat(folder.resolve("request." + ProcessHandle.current().pid() + ".status"))
                    .content()
                    .contains("written", "stopped_early=1");
        }
    }

    @Test
    void aWindowThatOpensBeforeItsDevicesAreReadySaysSo() {
        steps(1);
        Capture capture = rig.request(folder, "PROFILE_START_ITERATION=3", "ACTIVITIES_ITERATIONS=1");
        steps(4);
        rig.tickAt(1);
        assertThat(capture.status()).isEqualTo(WRITTEN);
        assertThat(capture.warnings()).anyMatch(warning -> warning.contains("ACTIVITIES_WARMUP_ITERATIONS"));
    }

    @Test
    void aRequestedCaptureCanSwitchItsDevicesOff() throws IOException {
        Capture capture = rig.request(folder);
        rig.tickAt(7);
        capture.traceDevices(false);
        rig.device.kernel("off", 1, 1, 7_000_001, 7_000_002);
        capture.traceDevices(true);
        rig.device.kernel("on", 1, 2, 7_000_003, 7_000_004);
        rig.tickAt(8);
        assertThat(Written.of(capture).names("kernel")).containsExactly("on");
    }

    @Test
    void aStoppedCaptureKeepsNoLaterActivity() {
        try (DirectCapture capture = rig.started()) {
            capture.stop();
            rig.at(1);
            WeakReference<Span> later = new WeakReference<>(profiler.activity("Requests", "later"));
            later.get().close();
            System.gc();
            assertThat(later.get()).isNull();
        }
    }

    @Test
    void buffersBeyondThePreallocatedAreCounted() {
        try (DirectCapture capture = rig.started("ACTIVITY_TYPES=kernel")) {
            for (int i = 0; i < 9 * 65_536 + 1; i++) {
                profiler.instant("i");
            }
            assertThat(Written.of(capture).counter("extra_buffers")).isEqualTo(2);
        }
    }

    private void steps(int count) {
        for (int i = 0; i < count; i++) {
            profiler.step().close();
        }
    }

    private static void assertRefused(Capture capture, String reason) {
        assertThat(capture.status()).isEqualTo(REFUSED);
        assertThat(capture.reason().orElseThrow()).contains(reason);
        assertThat(capture.file()).isEmpty();
    }
}
