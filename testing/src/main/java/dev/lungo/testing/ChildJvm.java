package dev.lungo.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a test's main class in a JVM of its own. */
public final class ChildJvm {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private ChildJvm() {}

    /** Its output, once it has exited by itself and without failure. */
    public static String run(List<String> flags, Class<?> main, String... arguments) throws Exception {
        List<String> granted = new ArrayList<>(List.of("--enable-native-access=ALL-UNNAMED"));
        granted.addAll(flags);
        return runBare(granted, main, arguments);
    }

    /** The same without native access. */
    public static String runBare(List<String> flags, Class<?> main, String... arguments) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(JAVA);
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.add("-Dlungo.root=" + System.getProperty("lungo.root"));
        command.addAll(flags);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        Path output = Files.createTempFile("child", ".txt");
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(child.waitFor(5, TimeUnit.MINUTES))
                    .as("the JVM exits by itself")
                    .isTrue();
            assertThat(child.exitValue()).as(Files.readString(output)).isZero();
            return Files.readString(output);
        } finally {
            child.destroyForcibly();
            Files.delete(output);
        }
    }
}
