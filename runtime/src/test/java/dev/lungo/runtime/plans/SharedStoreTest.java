package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Several writers, some of them other processes. */
class SharedStoreTest extends StoreFixture {
    private final List<Process> children = new ArrayList<>();

    /** Pins a range of keys one by one, and prints each when it is saved. */
    static final class Pinner {
        private Pinner() {}

        public static void main(String[] args) {
            PlanStore store = PlanStore.at(Path.of(args[0]));
            for (long i = Long.parseLong(args[1]); i < Long.parseLong(args[2]); i++) {
                store.pin(HERE, key(i), "C");
                System.out.println(i);
            }
        }
    }

    /** A first start, as far as its first hit. */
    static final class FirstStart {
        private FirstStart() {}

        public static void main(String[] args) {
            Plans plans = Plans.open(PlanStore.at(Path.of(args[0])), HERE, PlanOptions.defaults());
            PlanContext<FakeProblem.Kernel> context =
                    plans.<FakeProblem.Kernel>newCache("mul").newContext();
            FakeProblem problem = new FakeProblem(new FakeClock(), key(1)).with("A", 1);
            context.getOrTune(problem);
            context.getOrTune(problem);
            plans.close();
        }
    }

    @AfterEach
    void endChildren() throws InterruptedException {
        for (Process child : children) {
            child.destroyForcibly().waitFor();
        }
    }

    @Test
    void noWritersChangeIsLost() throws Exception {
        Process child = java(Pinner.class.getName(), file.toString(), "0", "60");
        try (BufferedReader saved = child.inputReader();
                ExecutorService threads = Executors.newFixedThreadPool(2)) {
            assertThat(saved.readLine()).isEqualTo("0");
            List<Future<?>> writers = new ArrayList<>();
            for (int first : new int[] {100, 200}) {
                writers.add(threads.submit(() -> {
                    for (int i = first; i < first + 20; i++) {
                        store.pin(HERE, key(i), "B");
                    }
                }));
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
            assertThat(child.waitFor()).isZero();
        }
        assertThat(onlySection().pins()).hasSize(100);
    }

    @Test
    void aKilledWriterLeavesAWholeFileAndNoLock() throws Exception {
        // Large, so that writing takes a good share of the child's time.
        String padding = ("# " + "x".repeat(1000) + "\n").repeat(1000);
        write(padding + HEADER, "pin mul:-1 C");
        for (int round = 0; round < 3; round++) {
            long first = round * 1_000_000L;
            Process child = java(Pinner.class.getName(), file.toString(), "" + first, "" + (first + 1_000_000));
            try (BufferedReader saved = child.inputReader()) {
                assertThat(saved.readLine()).isEqualTo("" + first);
                // A reader sees what a kill at that moment would leave.
                for (int look = 0; look < 10; look++) {
                    assertThat(onlySection().pins()).containsKeys(key(-1), key(first));
                }
                while (child.isAlive() && !Files.exists(file.resolveSibling("plans.txt.tmp"))) {
                    Thread.onSpinWait();
                }
                assertThat(child.isAlive()).isTrue();
                child.destroyForcibly().waitFor();
            }
            assertThat(onlySection().pins()).containsKeys(key(-1), key(first));
        }
        store.pin(HERE, key(-2), "C");
        assertThat(log.warnings).isEmpty();
        try (Stream<Path> files = Files.list(file.getParent())) {
            assertThat(files.map(path -> path.getFileName().toString())).containsOnly("plans.txt", "plans.txt.lock");
        }
    }

    @Test
    void aLockThatIsNeverReleasedDelaysNoRequestAndEndsInAnError() throws IOException {
        write(HEADER);
        try (FileChannel lock = FileChannel.open(
                file.resolveSibling("plans.txt.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            restart(tuning);
            assertThat(tagFor(problem(1))).isEqualTo("B");
            assertThat(log.warnings).isEmpty();
            assertThatThrownBy(() -> store.pin(HERE, key(2), "A")).hasMessageContaining("locked for 5 seconds");
        }
        plans.close();
        assertThat(onlySection().plans()).hasSize(1);
    }

    @Test
    void aStartWithoutASearchLoadsNeitherManagementNorLogging() throws Exception {
        Process child = java("-verbose:class", FirstStart.class.getName(), file.toString());
        try (BufferedReader loaded = child.inputReader()) {
            assertThat(loaded.lines().toList())
                    .anyMatch(line -> line.contains(Plans.class.getName()))
                    .noneMatch(line -> line.contains("java.lang.management") || line.contains("java.util.logging"));
        }
        assertThat(child.waitFor()).isZero();
        assertThat(onlySection().misses()).containsExactly(key(1));
    }

    private Process java(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        children.add(child);
        return child;
    }
}
