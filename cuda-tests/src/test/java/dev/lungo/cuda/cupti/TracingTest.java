package dev.lungo.cuda.cupti;

import static dev.lungo.cuda.cupti.Slices.name;
import static dev.lungo.cuda.cupti.Slices.number;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class TracingTest {
    @Test
    void workIsLinkedToItsLaunchAndItsThunk() {
        try (Decoder decoder = new Decoder();
                DirectCapture capture = Decoder.capture("")) {
            decoder.step();
            Slices trace = Slices.of(capture);
            Map<Long, JsonNode> launches = trace.by("correlation", "cuda_driver");
            Map<Long, JsonNode> thunks = trace.by("External id", "cpu_op");

            assertThat(trace.in("kernel")).isNotEmpty().allSatisfy(kernel -> {
                JsonNode launch = launches.get(number(kernel, "correlation"));
                JsonNode thunk = thunks.get(number(kernel, "External id"));
                assertThat(name(launch)).isEqualTo("cuLaunchKernelEx");
                assertThat(launch.path("tid").asLong())
                        .isEqualTo(Thread.currentThread().threadId());
                // Within a margin for the two clocks.
                assertThat(launch.path("ts").asDouble() - thunk.path("ts").asDouble())
                        .isBetween(-50.0, thunk.path("dur").asDouble() + 50);
                assertThat(number(thunk, "bytes")).isPositive();
                assertThat(kernel.path("args").path("grid")).hasSize(3);
            });
            assertThat(owners(trace)).contains("store_heads in StoreKv", "norm_rows in Norm");
            assertThat(trace.names("gpu_memcpy"))
                    .endsWith("Memcpy HtoD (Pinned -> Device)", "Memcpy DtoH (Device -> Pinned)");
            assertThat(number(trace.in("gpu_memcpy").getLast(), "bytes")).isEqualTo(4 * 300);
            assertThat(trace.names("cuda_sync")).contains("Stream Sync");
            assertThat(trace.names("gpu_user_annotation"))
                    .singleElement()
                    .asString()
                    .startsWith("ProfilerStep#");
            assertThat(capture.counters()).containsEntry("unknown_record_kind", 0L);
        }
    }

    @Test
    void aReplayedKernelHasTheThunkThatALaunchedOneHad() {
        try (Decoder decoder = new Decoder()) {
            List<String> launched;
            try (DirectCapture capture = Decoder.capture("")) {
                decoder.step();
                launched = thunksOfKernels(Slices.of(capture));
            }
            try (DirectCapture capture = Decoder.capture("CUPTI_PER_THREAD_BUFFER_ENABLED=true")) {
                decoder.step();
                decoder.step();
                Slices trace = Slices.of(capture);

                assertThat(trace.names("cuda_driver")).contains("cuGraphLaunch").doesNotContain("cuLaunchKernelEx");
                assertThat(launched).hasSizeGreaterThan(10);
                assertThat(thunksOfKernels(trace))
                        .isEqualTo(Stream.concat(launched.stream(), launched.stream())
                                .toList());
            }
        }
    }

    @Test
    void aModelThatLoadsDuringACaptureIsTraced() {
        try (DirectCapture capture = Decoder.capture("")) {
            for (int load = 0; load < 2; load++) {
                try (Decoder decoder = new Decoder()) {
                    decoder.step();
                }
            }
            Slices trace = Slices.of(capture);

            assertThat(trace.names("kernel")).filteredOn("lookup"::equals).hasSize(2);
            assertThat(trace.names("gpu_memset")).contains("Memset (Device)");
            assertThat(trace.root()
                            .path("deviceProperties")
                            .valueStream()
                            .map(device -> device.path("id").asInt()))
                    .hasSizeGreaterThan(1)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void switchingOffAndOnLeavesOutTheStepsBetween() {
        try (Decoder decoder = new Decoder()) {
            decoder.step();
            try (DirectCapture capture = Decoder.capture("")) {
                decoder.step();
                capture.traceDevices(false);
                decoder.step();
                capture.traceDevices(true);
                decoder.step();
                Slices trace = Slices.of(capture);

                assertThat(trace.in("kernel"))
                        .filteredOn(kernel -> name(kernel).equals("lookup"))
                        .hasSize(2)
                        .satisfies(both -> assertThat(both)
                                .extracting(kernel -> number(kernel, "correlation"))
                                .doesNotHaveDuplicates());
            }
        }
    }

    @Test
    void capturesThatComeAndGoDuringStepsChangeNoLogit() {
        try (Decoder traced = new Decoder()) {
            float[][] expected = new float[32][];
            for (int i = 0; i < expected.length; i++) {
                expected[i] = traced.step();
            }
            AtomicBoolean over = new AtomicBoolean();
            CompletableFuture<Void> stepping = CompletableFuture.runAsync(() -> {
                for (int i = 0; !over.get() || i < expected.length; i++) {
                    assertThat(traced.step()).isEqualTo(expected[i % expected.length]);
                }
            });
            try {
                for (int i = 0; i < 10; i++) {
                    try (DirectCapture capture = Decoder.capture("")) {
                        capture.stop();
                        assertThat(capture.warnings()).noneMatch(warning -> warning.contains("GpuTracer"));
                    }
                }
            } finally {
                over.set(true);
                stepping.join();
            }
        }
    }

    @Test
    void returningFromMainWhileTracingEndsTheJvmWell(@TempDir Path folder) throws IOException {
        Process jvm = new ProcessBuilder(
                        ChildJvm.JAVA,
                        "--enable-native-access=ALL-UNNAMED",
                        "-Dlungo.root=" + System.getProperty("lungo.root"),
                        "-Dlungo.test.gpu=" + (TestGpu.isStandIn() ? "stand-in" : "real"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Decoder.class.getName())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);

        assertThat(output).contains("stepped").doesNotContain("CUPTI");
        assertThat(jvm.onExit().join().exitValue()).as(output).isZero();
        assertThat(folder).as("a crash report would lie here").isEmptyDirectory();
    }

    private static List<String> owners(Slices trace) {
        Map<Long, JsonNode> thunks = trace.by("External id", "cpu_op");
        return trace.in("kernel").stream()
                .map(kernel -> name(kernel) + " in "
                        + thunks.get(number(kernel, "External id"))
                                .path("args")
                                .path("kind")
                                .asString())
                .toList();
    }

    private static List<String> thunksOfKernels(Slices trace) {
        Map<Long, JsonNode> thunks = trace.by("External id", "cpu_op");
        return trace.in("kernel").stream()
                .map(kernel -> {
                    JsonNode thunk = thunks.get(number(kernel, "External id"));
                    return name(kernel) + " in " + name(thunk) + " "
                            + thunk.path("args").path("plan").asString("");
                })
                .toList();
    }
}
