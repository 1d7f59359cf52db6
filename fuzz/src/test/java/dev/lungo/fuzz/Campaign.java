package dev.lungo.fuzz;

import com.code_intelligence.jazzer.Jazzer;
import com.code_intelligence.jazzer.sanitizers.Constants;
import dev.lungo.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One run of Jazzer on one target, in a JVM of its own, since libFuzzer starts only once in a process.
 *
 * @param guides globs of the classes whose coverage guides it
 * @param folder gets the log, the faults, and the corpus, from which the next run goes on
 */
record Campaign(Class<? extends Target> target, List<String> guides, Path folder) {
    private static final int FIRST_INPUTS = 500;
    private static final int MAX_INPUT_BYTES = 256;

    /** A template may run for seconds before it meets its limit, and the instrumentation slows it down further. */
    private static final int HANG_SECONDS = 60;

    /** @param faults a description of each, a hang included */
    record Outcome(List<String> faults, String summary) {}

    /** @param flags libFuzzer's, which must say when to stop */
    Outcome run(String... flags) throws IOException, InterruptedException {
        prepare();
        Path log = folder.resolve("log.txt");
        ProcessBuilder builder = new ProcessBuilder(command(flags))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("HF_HUB_OFFLINE", "1");
        builder.environment().put("LUNGO_HOME", folder.resolve("home").toString());
        Process jazzer = builder.start();
        try {
            int status = jazzer.waitFor();
            List<String> faults = new ArrayList<>(Runner.faultsIn(folder));
            if (status != 0) {
                faults.add(
                        "Jazzer ended with status %d, as it does after a hang or a crash. See %s, and the input in %s."
                                .formatted(status, log, folder.resolve("current")));
            }
            return new Outcome(faults, summary(log));
        } finally {
            jazzer.destroyForcibly();
        }
    }

    private void prepare() throws IOException {
        Path corpus = Files.createDirectories(folder.resolve("corpus"));
        try (Stream<Path> earlier = Files.list(folder)) {
            for (Path path : earlier.filter(path -> !path.equals(corpus)).toList()) {
                Runner.delete(path);
            }
        }
        List<byte[]> inputs = Runner.seededInputs(0, FIRST_INPUTS);
        for (int i = 0; i < inputs.size(); i++) {
            Files.write(corpus.resolve("first-" + i), inputs.get(i));
        }
    }

    private List<String> command(String... flags) {
        List<String> command = new ArrayList<>(List.of(
                ChildJvm.JAVA,
                "-Xmx512m",
                "-XX:+UseSerialGC",
                // The oracle reads stacks.
                "-XX:-OmitStackTraceInFastThrow",
                "-XX:+EnableDynamicAgentLoading",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dlungo.root=" + System.getProperty("lungo.root"),
                "-D%s=%s".formatted(JazzerEntry.TARGET, target.getName()),
                "-D%s=%s".formatted(JazzerEntry.FOLDER, folder),
                "-cp",
                System.getProperty("java.class.path"),
                Jazzer.class.getName(),
                "--target_class=" + JazzerEntry.class.getName(),
                "--instrumentation_includes=" + String.join(File.pathSeparator, guides),
                // The inputs are edits, which the values in a comparison cannot guide, and tracing those is slow.
                "--trace=cov",
                "--custom_hook_excludes=**",
                // They look for injections and the like, which no parser here could have.
                "--disabled_hooks=" + String.join(File.pathSeparator, Constants.SANITIZER_HOOK_NAMES),
                "--mutator_framework=false",
                "-max_len=" + MAX_INPUT_BYTES,
                "-timeout=" + HANG_SECONDS,
                "-rss_limit_mb=2048",
                "-reload=0"));
        command.addAll(List.of(flags));
        command.add("corpus");
        return command;
    }

    private static String summary(Path log) throws IOException {
        return Files.readString(log, StandardCharsets.ISO_8859_1)
                .lines()
                .filter(line -> line.matches("#\\d+\\s+DONE.*|Done \\d+ runs.*|Accepted \\d+.*"))
                .collect(Collectors.joining("; "));
    }
}
