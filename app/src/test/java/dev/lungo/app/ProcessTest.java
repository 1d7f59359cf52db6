package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.lungo.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a JVM of its own shows: the module path, the environment, real pipes and the JVM's options. */
class ProcessTest {
    private static final String RUNTIME_JARS = "classes|(lungo|picocli|jline|progressbar|jackson-core|iced).*\\.jar";
    private static final String NATIVE_MODULES = "dev.lungo.cpu,dev.lungo.cuda";
    private static final String COMMIT = "1".repeat(40);

    private final List<String> jvmOptions = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>(Map.of("HF_HUB_OFFLINE", "1"));

    @TempDir
    Path temp;

    @Test
    void aWarningIsOnePlainLineAndNumbersIgnoreTheLocale() throws Exception {
        jvmOptions.addAll(List.of("-XX:ActiveProcessorCount=1", "-Duser.language=ar", "-Duser.country=EG"));
        Cli.Outcome outcome = run("score", Cli.LLAMA, "--tokens", Cli.LLAMA.resolve("tokens.json"), "-t", 2);
        assertThat(outcome.result()).containsPattern("perplexity +\\d+\\.\\d{4}\n");
        assertThat(outcome.err()).hasLineCount(2).startsWith("lungo: warning: 2 threads");
    }

    @Test
    void aWarningThatEveryRankHasIsPrintedOnce() throws Exception {
        Files.createDirectories(temp.resolve("home/plans.txt"));
        environment.put("LUNGO_HOME", temp.resolve("home").toString());
        Cli.Outcome outcome = run("run", Cli.LLAMA, "hi", "-n", 1, "--cp", 2);
        assertThat(outcome.exitCode()).as(outcome.err()).isZero();
        assertThat(outcome.err().lines())
                .filteredOn(line -> line.contains("plan store"))
                .hasSize(1);
    }

    @Test
    void aClosedPipeEndsTheRunQuietly() throws Exception {
        Process process = builder("run", Cli.LLAMA).start();
        process.getInputStream().close();
        try (OutputStream prompt = process.getOutputStream()) {
            prompt.write("hi".getBytes(UTF_8));
        }
        assertThat(process.waitFor()).isZero();
        assertThat(Files.readString(temp.resolve("err"))).hasLineCount(1).contains("kernels");
    }

    @Test
    void aFullHeapNamesTheRemedy() throws Exception {
        jvmOptions.add("-Xmx16m");
        run("tokenize", Cli.LLAMA, "-f", Files.writeString(temp.resolve("large"), "x".repeat(20 << 20)))
                .assertFails(1, "LUNGO_JAVA_OPTS=-Xmx");
    }

    @Test
    void doctorExplainsASlowJvmAndTheHubsState() throws Exception {
        jvmOptions.add("-XX:TieredStopAtLevel=1");
        assertThat(run("doctor").result())
                .containsPattern("Lungo +\\d+\\.\\d+")
                .contains("not optimising", "TieredStopAtLevel=1", "--add-modules jdk.incubator.vector")
                .contains(temp.resolve("hf/hub") + "\n", "HF_HUB_OFFLINE is set");
    }

    /** The files and the hub's model are all absent, so reading any would give another error. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "run org/absent hi --device cuda",
                "score org/absent -f absent.txt --device CUDA:1",
                "inspect absent.gguf --device cuda --chat-template absent.jinja",
                "plans list --device cuda:0"
            })
    void aMissingDriverIsNamedBeforeAnythingIsRead(String commandLine) throws Exception {
        hideNvidiasLibraries();
        run(Cli.words(commandLine)).assertFails(1, "libcuda.so.1", "driver");
    }

    @Test
    void doctorNamesAMissingDriverBesideTheCpusKernels() throws Exception {
        hideNvidiasLibraries();
        assertThat(run("doctor").result()).contains("cpu, cuda", "will be used", "libcuda.so.1");
    }

    @Test
    void aRunOnTheCpuOpensNoNvidiaLibrary() throws Exception {
        jvmOptions.add("-Xlog:class+load:file=" + temp.resolve("classes"));
        run("run", Cli.LLAMA, "hi", "-n", 1).result();
        assertThat(Files.readAllLines(temp.resolve("classes")))
                .anyMatch(line -> line.contains("dev.lungo.cpu.CpuBackend"))
                .noneMatch(line -> line.contains("dev.lungo.cuda.link.Library "));
    }

    @Test
    void aGpusPlansAreNotHeldAgainstTheCpu() throws Exception {
        environment.put("LUNGO_HOME", temp.toString());
        Files.writeString(temp.resolve("plans.txt"), """
                lungo-plans 1
                [device=Some GPU; vector-bits=0; threads=1; lungo=0.1; kernels=1; java=25; driver=13.0]
                miss sum:1024
                [device=Some CPU; vector-bits=128; threads=1; lungo=0.1; kernels=1; java=25]
                miss sum:1024
                """);
        assertThat(run("plans", "list").result())
                .contains("Some GPU: for --device cuda\n", "Some CPU, 1 threads: differs in device Some CPU");
    }

    @Test
    void aPulledModelRunsOffline() throws Exception {
        byte[] model = Files.readAllBytes(Cli.LLAMA.resolve("model.gguf"));
        String sha256 =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(model));
        String tree = """
                [{"type": "file", "path": "tiny-F32.gguf", "size": %1$d, "oid": "%2$s", "lfs": {"oid": "%3$s", "size": %1$d}}]
                """.formatted(model.length, COMMIT, sha256);
        HttpServer hub = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        serve(hub, "/api/models/org/tiny/revision/main", ("{\"sha\": \"" + COMMIT + "\"}").getBytes(UTF_8));
        serve(hub, "/api/models/org/tiny/tree/" + COMMIT, tree.getBytes(UTF_8));
        serve(hub, "/org/tiny/resolve/" + COMMIT + "/tiny-F32.gguf", model);
        environment.put("HF_ENDPOINT", "http://127.0.0.1:" + hub.getAddress().getPort());
        environment.remove("HF_HUB_OFFLINE");
        hub.start();
        try {
            Cli.Outcome pulled = run("pull", "org/tiny:F32");
            assertThat(Path.of(pulled.result().strip()))
                    .startsWith(temp.resolve("hf/hub"))
                    .hasBinaryContent(model);
            assertThat(pulled.err()).contains("Downloaded tiny-F32.gguf");
        } finally {
            hub.stop(0);
        }
        environment.put("HF_HUB_OFFLINE", "1");
        assertThat(run("run", "org/tiny:F32", "hi", "-n", 3, "--json").json().get("tokens"))
                .hasSize(3);
    }

    private void hideNvidiasLibraries() throws IOException {
        environment.put(
                "LUNGO_CUDA_PATH", Files.createDirectory(temp.resolve("empty")).toString());
    }

    private static void serve(HttpServer server, String path, byte[] body) {
        server.createContext(path, exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
    }

    private Cli.Outcome run(Object... arguments) throws IOException, InterruptedException {
        Process process =
                builder(arguments).redirectOutput(temp.resolve("out").toFile()).start();
        process.getOutputStream().close();
        return new Cli.Outcome(
                process.waitFor(), Files.readString(temp.resolve("out")), Files.readString(temp.resolve("err")));
    }

    private ProcessBuilder builder(Object... arguments) {
        String modulePath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> Path.of(entry).getFileName().toString().matches(RUNTIME_JARS))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(ChildJvm.JAVA));
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "--add-modules=" + NATIVE_MODULES,
                "--enable-native-access=" + NATIVE_MODULES,
                "-p",
                modulePath,
                "-m",
                "dev.lungo.app/dev.lungo.app.Main"));
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectError(temp.resolve("err").toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        builder.environment().putAll(Map.of("HF_HOME", temp.resolve("hf").toString(), "LC_ALL", "C.UTF-8"));
        return builder;
    }
}
