package dev.lungo.fuzz;

import java.io.IOException;
import java.nio.file.Path;

/** What Jazzer calls, in the JVM that a {@link Campaign} starts. */
public final class JazzerEntry {
    static final String TARGET = "fuzz.class";
    static final String FOLDER = "fuzz.folder";

    private static Target target;
    private static Runner runner;

    private JazzerEntry() {}

    public static void fuzzerInitialize() throws ReflectiveOperationException, IOException {
        target = Class.forName(System.getProperty(TARGET))
                .asSubclass(Target.class)
                .getConstructor()
                .newInstance();
        runner = new Runner(target, Path.of(System.getProperty(FOLDER)));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        runner.run(input);
    }

    public static void fuzzerTearDown() {
        System.out.printf("Accepted %d, refused %d%n", runner.accepted(), runner.refused());
        target.close();
    }
}
