package dev.lungo.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code lungo serve} in a process of its own, on a free loopback port. The module {@code app} must be packaged. */
public final class ServeProcess implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("(http://127\\.0\\.0\\.1:\\d+)\\D");
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Process process;
    private final Path log;
    private final String baseUrl;

    /** @param arguments the models, and any flags */
    public ServeProcess(String... arguments) throws IOException, InterruptedException {
        Path jars = Path.of(System.getProperty("lungo.root"), "app", "target");
        List<String> command = new ArrayList<>(List.of(ChildJvm.JAVA, "--enable-native-access=ALL-UNNAMED", "-cp"));
        command.add(jars.resolve("lib") + "/*" + File.pathSeparator + jars.resolve("server-lib") + "/*");
        command.addAll(List.of("dev.lungo.app.Main", "serve", "--port", "0", "--no-idle-tuning"));
        command.addAll(List.of(arguments));
        log = Files.createTempFile("serve", ".txt");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            baseUrl = awaitAddress() + "/v1";
        } catch (IOException | InterruptedException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** What an OpenAI client takes as its base. */
    public String baseUrl() {
        return baseUrl;
    }

    @Override
    public void close() throws IOException {
        var _ = process.destroyForcibly().onExit().join();
        Files.delete(log);
    }

    private String awaitAddress() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            boolean ended = process.waitFor(Duration.ofMillis(50));
            String output = new String(Files.readAllBytes(log), UTF_8);
            if (ended || System.nanoTime() - deadline > 0) {
                throw new IOException("The server did not start:\n" + output);
            }
            Matcher address = ADDRESS.matcher(output);
            if (address.find()) {
                return address.group(1);
            }
        }
    }
}
