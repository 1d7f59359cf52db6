package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.testing.ChildJvm;
import dev.lungo.testing.Fixtures;
import dev.lungo.tooling.Workbench;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lungo as a guest in someone else's JVM. */
class HostJvmTest {
    /** Loads a model, says how it runs, and never closes it. */
    static final class Describe {
        public static void main(String[] arguments) {
            LoadOptions.Builder options = LoadOptions.builder();
            Stream.of(arguments).forEach(threads -> options.threads(Integer.parseInt(threads)));
            Model model = Lungo.load(Fixtures.path("models/llama"), options.build());
            model.chat("hi", GenerationOptions.builder().maxTokens(4).build());
            System.out.println(model);
        }
    }

    /** Asks for an absent model on a device, and prints the refusal. */
    static final class AskForADevice {
        public static void main(String[] arguments) {
            try (Model model = Lungo.load(
                    Fixtures.path("models/absent"),
                    LoadOptions.builder().device(arguments[0]).build())) {
                System.out.println(model);
            } catch (LungoException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    /** Closes models in the middle of their work, and prints the resident kilobytes after the 10th and the 50th. */
    static final class OpenAndClose {
        public static void main(String[] arguments) throws IOException {
            for (int round = 1; round <= 50; round++) {
                Model model = Lungo.load(arguments[0]);
                ReplyStream stream = model.streamCompletion(
                        "Once upon a time",
                        GenerationOptions.builder().seed(round).temperature(1).build());
                // The first piece, if the reply has any, shows that the engine is at work.
                boolean _ = stream.iterator().hasNext();
                model.close();
                model.close();
                try {
                    stream.reply();
                } catch (LungoException e) {
                    assertThat(e).hasMessageContaining("closed");
                }
                if (arguments.length > 1 && (round == 10 || round == 50)) {
                    System.gc();
                    Files.readAllLines(Path.of("/proc/self/status")).stream()
                            .filter(line -> line.startsWith("VmRSS"))
                            .forEach(line -> System.out.println(line.replaceAll("\\D", "")));
                }
            }
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("lungo-"));
        }
    }

    /** Prints the best prefill and decode rates of a real model. */
    static final class Speed {
        public static void main(String[] arguments) {
            LoadOptions options = LoadOptions.builder()
                    .quantize("q8_0")
                    .threads(Integer.parseInt(arguments[0]))
                    .build();
            try (Workbench model = Workbench.load(Fixtures.SMOLLM2, options)) {
                System.out.println(
                        Arrays.stream(model.benchPrefill(256, 0, 1, 5)).max().orElseThrow());
                System.out.println(
                        Arrays.stream(model.benchDecode(64, 0, 1, 5)).max().orElseThrow());
            }
        }
    }

    @Test
    void oneCpuMeansOneThreadAndAnOpenModelDoesNotKeepTheJvmAlive() throws Exception {
        assertThat(ChildJvm.run(List.of("-XX:ActiveProcessorCount=1"), Describe.class))
                .contains("on 1 thread");
    }

    @Test
    void moreThreadsThanCoresIsAWarning() throws Exception {
        assertThat(ChildJvm.run(List.of("-XX:ActiveProcessorCount=1"), Describe.class, "3"))
                .contains("3 threads were asked for, but only 1", "on 3 threads");
    }

    @Test
    void fiftyModelsClosedDuringGenerationLeaveNoThreadAndNoCrash() throws Exception {
        ChildJvm.run(
                List.of(),
                OpenAndClose.class,
                Fixtures.path("models/mixed-types/model.gguf").toString());
    }

    @Test
    @Tag("long")
    void memoryStaysFlatOverFiftyLoads() throws Exception {
        double[] kilobytes =
                lastTwoNumbers(ChildJvm.run(List.of("-Xmx256m"), OpenAndClose.class, Fixtures.SMOLLM2, "measure"));
        // A leak of one part in 200 of the model each time would be more than this.
        assertThat(kilobytes[1] - kilobytes[0]).isLessThan(50_000);
    }

    @Test
    @Tag("long")
    void generatedKernelsKeepTheirSpeedWithoutTheOptimisingCompiler() throws Exception {
        double[] quickStart = relativeSpeed(WorkerPool.defaultThreads(), "-XX:TieredStopAtLevel=1");
        assertThat(quickStart[0]).as("prefill").isGreaterThan(0.8);
        assertThat(quickStart[1]).as("decode").isGreaterThan(0.8);
    }

    @Test
    @Tag("long")
    void fourTimesTooManyThreadsAreAtMostTwiceAsSlow() throws Exception {
        double[] crowded = relativeSpeed(4 * WorkerPool.defaultThreads());
        assertThat(crowded[0]).as("prefill").isGreaterThan(0.5);
        assertThat(crowded[1]).as("decode").isGreaterThan(0.5);
    }

    @Test
    void aMissingDriverIsNamedBeforeTheModelIsLookedFor(@TempDir Path empty) throws Exception {
        assertThat(ChildJvm.run(List.of("-Dlungo.cuda.path=" + empty), AskForADevice.class, "cuda"))
                .contains("libcuda.so.1", "driver");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cuda"})
    void deniedNativeAccessNamesTheFlag(String device) throws Exception {
        assertThat(ChildJvm.runBare(List.of("--illegal-native-access=deny"), AskForADevice.class, device))
                .startsWith("The JVM denies Lungo native access. Add --enable-native-access=ALL-UNNAMED");
    }

    @Test
    @Tag("long")
    void anIdleModelUsesNoCpu() throws InterruptedException {
        try (Model model = Lungo.load(Fixtures.path("models/llama"))) {
            model.chat("hi", GenerationOptions.builder().maxTokens(4).build());
            // The plans that the call went without are noted in the store a second later, once.
            Thread.sleep(2500);
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = Arrays.stream(threads.getThreadCpuTime(ownThreads())).sum();
            Thread.sleep(1000);
            assertThat(Arrays.stream(threads.getThreadCpuTime(ownThreads())).sum() - before)
                    .isLessThan(1_000_000);
        }
    }

    @Test
    @Tag("long")
    void aSteadyDecodeStepAllocatesNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Workbench model =
                Workbench.load(Fixtures.path("models/mixed-types/model.gguf").toString(), LoadOptions.defaults())) {
            model.benchDecode(500, 0, 1, 100);
            long[] ids = ownThreads();
            long before = Arrays.stream(threads.getThreadAllocatedBytes(ids)).sum();
            model.benchDecode(500, 0, 1, 39);
            // The benchmark's own requests take a few kilobytes; the smallest object per step would take 320,000 bytes.
            assertThat(Arrays.stream(threads.getThreadAllocatedBytes(ids)).sum() - before)
                    .isLessThan(40 * 500 * 2);
        }
    }

    private static long[] ownThreads() {
        long[] ids = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("lungo-"))
                .mapToLong(Thread::threadId)
                .toArray();
        assertThat(ids).isNotEmpty();
        return ids;
    }

    /** Prefill and decode over a default JVM's. A shared machine's speed drifts by half, so it is the median of pairs. */
    private static double[] relativeSpeed(int threads, String... flags) throws Exception {
        double[][] ratios = new double[2][5];
        for (int pair = 0; pair < 5; pair++) {
            double[] normal = speed(WorkerPool.defaultThreads());
            double[] other = speed(threads, flags);
            ratios[0][pair] = other[0] / normal[0];
            ratios[1][pair] = other[1] / normal[1];
        }
        return Arrays.stream(ratios)
                .mapToDouble(each -> Arrays.stream(each).sorted().toArray()[2])
                .toArray();
    }

    private static double[] speed(int threads, String... flags) throws Exception {
        return lastTwoNumbers(ChildJvm.run(List.of(flags), Speed.class, Integer.toString(threads)));
    }

    private static double[] lastTwoNumbers(String output) {
        List<String> lines = output.lines().toList();
        return lines.subList(lines.size() - 2, lines.size()).stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
