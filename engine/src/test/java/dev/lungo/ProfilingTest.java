package dev.lungo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.lungo.runtime.profiler.Capture;
import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.testing.ChildJvm;
import dev.lungo.testing.Fixtures;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ProfilingTest {
    private static final String LLAMA = Fixtures.path("models/llama").toString();
    private static final String PROMPT = "one two three";
    private static final GenerationOptions FOUR = GenerationOptions.builder()
            .temperature(0)
            .maxTokens(4)
            .speculation(false)
            .build();

    @TempDir
    Path folder;

    @Test
    void aTraceShowsTheRequestItsStepsAndTheirThunks() {
        List<JsonNode> events;
        int promptTokens;
        try (DirectCapture capture = Profiler.global()
                .configure(CaptureRequest.parse(
                        "PROFILE_REPORT_INPUT_SHAPES=true\nPROFILE_WITH_FLOPS=1\nPROFILE_WITH_MODULES=1"))) {
            capture.start();
            try (Model model = Lungo.load(LLAMA)) {
                promptTokens = model.tokenize(PROMPT).length;
                model.complete(PROMPT, FOUR);
            }
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            capture.write(out);
            assertThat(out.toString(UTF_8)).doesNotContain(PROMPT);
            events = JsonMapper.shared()
                    .readTree(out.toByteArray())
                    .get("traceEvents")
                    .valueStream()
                    .toList();
        }
        assertThat(events)
                .extracting(event -> event.get("name").asString())
                .contains("load", "tokenize", "schedule", "sample", "detokenize");
        JsonNode request = slices(events, "activity", "request").getFirst();
        List<JsonNode> steps = slices(events, "user_annotation", "ProfilerStep#\\d+");
        assertThat(steps)
                .extracting(
                        step -> step.at("/args/tokens").intValue(),
                        step -> step.at("/args/prompt tokens").intValue())
                .containsExactly(tuple(promptTokens, promptTokens), tuple(1, 0), tuple(1, 0), tuple(1, 0));
        assertThat(steps).extracting(step -> step.at("/args/requests/0")).containsOnly(request.at("/args/request"));

        JsonNode config = JsonMapper.shared().readTree(Path.of(LLAMA, "config.json"));
        long width = config.get("hidden_size").longValue();
        long inner = config.get("intermediate_size").longValue();
        JsonNode down =
                slices(events, "cpu_op", "blk\\.0\\.ffn_down.*").getFirst().get("args");
        assertThat(down.get("layer").intValue()).isZero();
        assertThat(down.get("plan").asString()).startsWith("tile");
        assertThat(down.get("operations").longValue()).isEqualTo(2 * width * inner * promptTokens);
        assertThat(down.get("flops")).isEqualTo(down.get("operations"));
        assertThat(down.get("Module Hierarchy").asString()).startsWith("blk/0/");
        // The weights, and for each token its input, its residual and its output.
        assertThat(down.get("bytes").longValue()).isEqualTo(4 * (width * inner + promptTokens * (inner + 2 * width)));
        assertThat(down.get("Input Dims").toString())
                .contains("[" + promptTokens + "," + inner + "]", "[" + width + "," + inner + "]");
        assertThat(slices(events, "kernel", Pattern.quote(down.get("kernel").asString())))
                .isNotEmpty();
    }

    @Test
    void aSearchForAPlanHasItsLane() {
        try (DirectCapture capture = Profiler.global().configure(CaptureRequest.parse("ACTIVITY_TYPES=activity"));
                Model model = Lungo.load(
                        LLAMA,
                        LoadOptions.builder()
                                .planStore(folder.resolve("plans.txt"))
                                .context(32)
                                .build())) {
            capture.start();
            model.tune(Duration.ofSeconds(1));
            capture.write(folder.resolve("trace.json"));
        }
        assertThat(folder.resolve("trace.json")).content().contains("Plan searches", "\"key\":\"");
    }

    @Test
    void theFlightRecorderGetsLoadsRequestsAndSteps() throws IOException {
        try (jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
            recording.start();
            try (Model model = Lungo.load(LLAMA)) {
                model.complete(PROMPT, FOUR);
            }
            recording.dump(folder.resolve("flight.jfr"));
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(folder.resolve("flight.jfr"));
        assertThat(events.stream()
                        .collect(Collectors.groupingBy(
                                event -> event.getEventType().getName(), Collectors.counting())))
                .contains(entry("dev.lungo.Load", 1L), entry("dev.lungo.Request", 1L), entry("dev.lungo.Step", 4L));
    }

    @Test
    void aJvmWithoutTheFlightRecorderStillTraces() throws Exception {
        assertThat(ChildJvm.run(
                        List.of("--limit-modules", "java.base,java.management,jdk.management,java.net.http"),
                        UnderLoad.class,
                        folder.toString(),
                        "1"))
                .contains("1 traces");
    }

    /** A heap of this size overflows if even one capture in ten keeps its buffers. */
    @Test
    void aHundredCapturesUnderLoadKeepNothingAndChangeNoReply() throws Exception {
        assertThat(ChildJvm.run(List.of("-Xmx128m"), UnderLoad.class, folder.toString(), "100"))
                .contains("100 traces");
    }

    private static List<JsonNode> slices(List<JsonNode> events, String category, String name) {
        return events.stream()
                .filter(event -> event.path("cat").asString("").equals(category)
                        && event.get("name").asString().matches(name))
                .sorted(Comparator.comparingDouble(event -> event.get("ts").doubleValue()))
                .toList();
    }

    static final class UnderLoad {
        private UnderLoad() {}

        public static void main(String[] arguments) throws Exception {
            int captures = Integer.parseInt(arguments[1]);
            CaptureRequest request = CaptureRequest.parse("PROFILE_START_ITERATION=0\nACTIVITIES_ITERATIONS=5")
                    .confinedTo(Path.of(arguments[0]));
            AtomicBoolean done = new AtomicBoolean();
            List<Capture> replies = new ArrayList<>();
            try (Model model = Lungo.load(LLAMA);
                    ExecutorService clients = Executors.newCachedThreadPool()) {
                int[] prompt = model.tokenize(PROMPT);
                double[] scores = model.logProbabilities(prompt);
                String reply = model.complete(PROMPT, FOUR).text();
                List<Future<?>> load = List.of(
                        clients.submit(() -> repeat(
                                done,
                                () -> assertThat(model.logProbabilities(prompt)).isEqualTo(scores))),
                        clients.submit(() -> repeat(
                                done,
                                () -> assertThat(model.complete(PROMPT, FOUR).text())
                                        .isEqualTo(reply))));
                try {
                    long filesAtFirst = 0;
                    for (int i = 0; i < captures; i++) {
                        Capture capture = Profiler.global().request(request);
                        assertThat(capture.await(Duration.ofMinutes(1)))
                                .as(capture.toString())
                                .isEqualTo(Capture.Status.WRITTEN);
                        assertThat(steps(capture.file().orElseThrow())).isEqualTo(5);
                        replies.add(capture);
                        filesAtFirst = i == 0 ? openFiles() : filesAtFirst;
                    }
                    assertThat(openFiles()).isLessThanOrEqualTo(filesAtFirst + 3);
                    assertThat(Thread.getAllStackTraces().keySet())
                            .filteredOn(thread -> thread.getName().startsWith("lungo-profiler"))
                            .hasSizeLessThanOrEqualTo(1);
                } finally {
                    done.set(true);
                    // A client's failure comes first, since it also starves the capture of steps.
                    for (Future<?> client : load) {
                        client.get();
                    }
                }
            }
            assertThat(Path.of(arguments[0]).toFile().list()).hasSameSizeAs(replies);
            System.out.println(replies.size() + " traces");
        }

        private static void repeat(AtomicBoolean done, Runnable check) {
            while (!done.get()) {
                check.run();
            }
        }

        private static long steps(Path trace) throws IOException {
            try (BufferedReader lines = new BufferedReader(
                    new InputStreamReader(new GZIPInputStream(Files.newInputStream(trace)), UTF_8))) {
                return lines.lines()
                        .filter(line -> line.contains("\"user_annotation\"") && line.contains("ProfilerStep#"))
                        .count();
            }
        }

        private static long openFiles() {
            return ((com.sun.management.UnixOperatingSystemMXBean)
                            java.lang.management.ManagementFactory.getOperatingSystemMXBean())
                    .getOpenFileDescriptorCount();
        }
    }
}
