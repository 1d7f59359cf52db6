package dev.lungo.runtime.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same programs as over threads, in processes under each MPI's own launcher. */
class MpiTest {
    static final class Program {
        private static volatile String sometimesNull = "";

        public static void main(String[] arguments) {
            try (ProcessGroup world = Ranks.mpi(GroupOptions.defaults()
                    .withRecorderFolder(Path.of(arguments[0]))
                    .withRecorderEntries(50))) {
                for (CheckLevel level : CheckLevel.values()) {
                    LegalProgram.run(CheckedGroup.of(world, level));
                }
                for (Faults.Fault fault : Faults.all()) {
                    try (CheckedGroup group = CheckedGroup.of(
                                    world, world.sequenceNumber() % 2 == 0 ? CheckLevel.STRICT : CheckLevel.STEP)
                            .split("doomed", 0)) {
                        assertThat(Jobs.failureOf(() -> Jobs.step(group, fault.call(group.rank(), group.size())))
                                        .summary())
                                .contains(fault.kind().words);
                    }
                }
                System.out.println("passed with " + hotNullChecks() + " null");
                // Last, since a rank that has seen a failure waits only half a second for the others to leave.
                world.run(Call.barrier());
            }
        }

        /** Compiled code finds null by a SIGSEGV, which must still reach the JVM. */
        private static int hotNullChecks() {
            int caught = 0;
            for (int i = 0; i <= 20_000_000; i++) {
                sometimesNull = i == 20_000_000 ? null : "";
                try {
                    caught += sometimesNull.length();
                } catch (NullPointerException expected) {
                    caught++;
                }
            }
            return caught;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpirun.openmpi --oversubscribe --allow-run-as-root --bind-to none", "mpirun.mpich"})
    void legalProgramsPassAndMismatchesAreNamed(String launcher, @TempDir Path folder) throws Exception {
        List<String> command = new ArrayList<>(List.of(launcher.split(" ")));
        String path =
                System.getProperty("java.class.path") + File.pathSeparator + System.getProperty("jdk.module.path", "");
        command.addAll(List.of(
                "-np",
                "3",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                path,
                Program.class.getName(),
                folder.toString()));
        Path output = folder.resolve("output.txt");
        Process job = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            job.getOutputStream().close();
            assertThat(job.waitFor(3, TimeUnit.MINUTES)).isTrue();
            assertThat(job.exitValue()).as(Files.readString(output)).isZero();
            assertThat(Files.readString(output).split("passed with 1 null", -1)).hasSize(1 + 3);
        } finally {
            job.descendants().forEach(ProcessHandle::destroyForcibly);
            job.destroyForcibly();
        }
    }
}
