package dev.lungo.runtime.profiler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.profiler.Rig.Written;
import java.nio.file.Path;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The process's own profiler, with its thread, the real clock, the worker pool and the flight recorder. */
class LiveProfilerTest {
    private final Profiler profiler = Profiler.global();

    @Test
    void eachThreadOfALoopIsAStream() {
        CyclicBarrier allInside = new CyclicBarrier(3);
        try (WorkerPool pool = new WorkerPool(3);
                DirectCapture capture =
                        profiler.configure(CaptureRequest.parse("ACTIVITY_TYPES=cpu_op,cuda_runtime,kernel"))) {
            capture.start();
            try (Span _ = profiler.operation("meet")) {
                pool.parallelFor(3, (_, _) -> {
                    try {
                        allInside.await();
                    } catch (InterruptedException | BrokenBarrierException e) {
                        throw new IllegalStateException(e);
                    }
                });
            }
            Written trace = Written.of(capture);
            JsonNode launch = trace.only("cuda_runtime", "dispatch");
            assertThat(trace.of("kernel"))
                    .extracting(trace::laneName)
                    .containsExactlyInAnyOrder("stream 1", "stream 2", "stream 3");
            assertThat(trace.of("kernel")).allSatisfy(kernel -> {
                assertThat(kernel.at("/args/correlation")).isEqualTo(launch.at("/args/correlation"));
                assertThat(kernel.at("/args/External id"))
                        .isEqualTo(trace.only("cpu_op", "meet").at("/args/External id"));
                assertThat(Written.start(kernel)).isGreaterThanOrEqualTo(Written.start(launch));
            });
        }
    }

    @Test
    void aCollectionAppearsWhereItHappened() {
        try (DirectCapture capture = profiler.configure(CaptureRequest.parse(""))) {
            capture.start();
            try (Span _ = profiler.operation("collect")) {
                System.gc();
            }
            Written trace = Written.of(capture);
            JsonNode call = trace.only("cpu_op", "collect");
            assertThat(trace.of("jvm")).anySatisfy(pause -> {
                assertThat(trace.laneName(pause)).isEqualTo("GC pauses");
                assertThat((Written.start(pause) + Written.end(pause)) / 2)
                        .isBetween(Written.start(call), Written.end(call));
            });
        }
    }

    @Test
    void aProcessThatExitsDuringTheWindowLeavesItsTrace(@TempDir Path folder) throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Exiting.class.getName(),
                        folder.resolve("trace.json").toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(child.getInputStream().readAllBytes(), UTF_8);
        assertThat(child.waitFor()).as(output).isZero();
        assertThat(folder.resolve("trace_" + child.pid() + ".json"))
                .content()
                .contains("last words")
                .doesNotContain("failed to")
                .endsWith("]}\n");
    }

    static final class Exiting {
        private Exiting() {}

        public static void main(String[] arguments) {
            Profiler.global().step().close();
            var _ = Profiler.global()
                    .request(CaptureRequest.parse(
                            "PROFILE_START_ITERATION=0\nACTIVITIES_ITERATIONS=9\nACTIVITIES_LOG_FILE=" + arguments[0]));
            Profiler.global().step().put("said", "last words").close();
        }
    }
}
