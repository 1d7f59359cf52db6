package dev.lungo.cpu.vector;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.lungo.cpu.CpuBackend;
import dev.lungo.cpu.Isa;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.testing.ChildJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the conformance suite cannot see from one JVM. It vouches for the results that these tests compare with. */
class VectorKernelsTest {
    private static final String MODULE = "--add-modules=jdk.incubator.vector";

    @Test
    void everyHalfWidensExactly() {
        int count = 1 << 16;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment halves = arena.allocate(JAVA_SHORT, count);
            MemorySegment floats = arena.allocate(JAVA_FLOAT, count);
            float[] expected = new float[count];
            for (int bits = 0; bits < count; bits++) {
                halves.setAtIndex(JAVA_SHORT, bits, (short) bits);
                expected[bits] = Float.float16ToFloat((short) bits);
            }
            Runs.widenHalves(halves.address(), floats.address(), count);
            assertThat(Arrays.mismatch(floats.toArray(JAVA_FLOAT), expected))
                    .as("the first wrong half")
                    .isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:MaxVectorSize=16", "-Dlungo.vector.bits=256", "-Dlungo.vector.bits=512"})
    void bitsDoNotDependOnTheVectorSize(String flag) throws Exception {
        List<String> lines = launch(Workload.class, MODULE, flag);
        assertSameResults(lines);
        assertThat(lines).noneMatch(line -> line.contains("optimising compiler"));
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"-XX:TieredStopAtLevel=3", "-XX:+NeverActAsServerClassMachine", "-Xint"})
    void theRarerFlagsAgainstTheOptimisingCompilerAreNoticedToo(String flag) throws Exception {
        withoutTheOptimisingCompilerTheyWarnOnceAndGiveTheSameBits(flag);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:TieredStopAtLevel=1", "-XX:CompilationMode=quick-only"})
    void withoutTheOptimisingCompilerTheyWarnOnceAndGiveTheSameBits(String flag) throws Exception {
        List<String> lines =
                launch(Workload.class, MODULE, flag, "-Djava.util.logging.SimpleFormatter.format=%3$s: %5$s%n");
        assertSameResults(lines);
        assertThat(lines)
                .filteredOn(line -> line.startsWith("dev.lungo.cpu: "))
                .singleElement()
                .asString()
                .contains(flag, "Start the JVM without that flag");
    }

    @Test
    void withoutTheModuleTheOtherKernelsStillOpen() throws Exception {
        assertThat(launch(OpenEach.class))
                .contains("vector: the JVM needs --add-modules jdk.incubator.vector", "scalar: opened");
    }

    @ParameterizedTest
    @CsvSource({"Windows 11, amd64", "Mac OS X, x86_64", "Mac OS X, aarch64", "Linux, aarch64"})
    void theyAreTheChoiceWhereNoCodeIsGenerated(String system, String architecture) throws Exception {
        assertThat(launch(Survey.class, MODULE, "-Dpretend.name=" + system, "-Dpretend.arch=" + architecture))
                .contains("Kernels: vector", "memory: 0");
    }

    @Test
    @Tag("long")
    void onceCompiledTheyAllocateNothingAndKeepTheirBits() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Arena arena = Arena.ofConfined()) {
            Workload workload = new Workload(arena);
            workload.run();
            double[] cold = workload.results();
            long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
            // Callers are compiled long after their callees, and could bring boxing back.
            for (int quietRounds = 0; quietRounds < 20; ) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 1000; i++) {
                    workload.run();
                }
                long allocated = threads.getCurrentThreadAllocatedBytes() - before;
                quietRounds = allocated == 0 ? quietRounds + 1 : 0;
                assertThat(deadline - System.nanoTime())
                        .as("time left, with %d bytes allocated in the last round", allocated)
                        .isPositive();
            }
            assertThat(Arrays.mismatch(workload.results(), cold)).isEqualTo(-1);
        }
    }

    private static void assertSameResults(List<String> lines) {
        try (Arena arena = Arena.ofConfined()) {
            Workload workload = new Workload(arena);
            workload.run();
            double[] here = workload.results();
            assertThat(Arrays.stream(here).allMatch(Double::isFinite)).isTrue();
            String printed = lines.getLast();
            double[] there = Arrays.stream(
                            printed.substring(1, printed.length() - 1).split(", "))
                    .mapToDouble(Double::parseDouble)
                    .toArray();
            assertThat(Arrays.mismatch(there, here))
                    .as("the first result that differs")
                    .isEqualTo(-1);
        }
    }

    private static List<String> launch(Class<?> main, String... flags) throws Exception {
        return ChildJvm.run(List.of(flags), main).lines().toList();
    }

    static final class Survey {
        private Survey() {}

        static void main() {
            // The JDK picks its calling convention by these properties too, so it must see the true ones first.
            var _ = Linker.nativeLinker();
            System.setProperty("os.name", System.getProperty("pretend.name"));
            System.setProperty("os.arch", System.getProperty("pretend.arch"));
            new CpuBackend().survey().forEach((topic, finding) -> System.out.println(topic + ": " + finding));
            try (NativeMemory memory = NativeMemory.sparse()) {
                System.out.println("memory: " + memory.allocate(1 << 20).get(JAVA_SHORT, 1 << 19));
            }
        }
    }

    static final class OpenEach {
        private OpenEach() {}

        static void main() {
            for (Isa isa : Isa.values()) {
                String obstacle = isa.obstacle();
                if (obstacle == null) {
                    isa.open().close();
                }
                System.out.println(isa.label() + ": " + (obstacle == null ? "opened" : obstacle));
            }
        }
    }
}
