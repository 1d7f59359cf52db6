package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Several threads and real processes on one cache. */
class SharedCacheTest extends HubFixture {
    private static final int SENT_BYTES = 50_000;
    private static final String HALFWAY = WEIGHTS + " " + SENT_BYTES;

    private final List<Process> children = new ArrayList<>();
    private final CompletableFuture<Boolean> sendTheRest = new CompletableFuture<>();

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            DownloadListener printing = (file, doneBytes, _) -> System.out.println(file + " " + doneBytes);
            System.out.println(Hub.fromEnvironment().resolve(arguments[0], Need.WEIGHTS, printing));
        }
    }

    @AfterEach
    void endChildren() {
        sendTheRest.complete(true);
        children.forEach(Process::destroyForcibly);
    }

    @Test
    void aKilledDownloadLooksUnfinishedAndResumes() throws Exception {
        holdWeightsHalfway();
        Process child = startChild();
        awaitLine(child, HALFWAY);
        child.destroyForcibly().waitFor();

        assertThat(filesIn(snapshot())).doesNotContain(WEIGHTS);
        assertThat(cached("blobs/" + FakeRepo.sha256(weights))).doesNotExist();
        environment.put("HF_HUB_OFFLINE", "1");
        assertRefusal(NAME).contains("HF_HUB_OFFLINE");
        environment.remove("HF_HUB_OFFLINE");
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
        assertThat(rangesAsked()).containsExactly("all", "bytes=" + SENT_BYTES + "-");
    }

    @Test
    void threadsAndProcessesShareOneDownload() throws Exception {
        holdWeightsHalfway();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<Path>> results = new ArrayList<>();
            Process child;
            try {
                // The first thread downloads. The others, and then the child, see its progress while they wait.
                for (int i = 0; i < 3; i++) {
                    CompletableFuture<Boolean> halfway = new CompletableFuture<>();
                    results.add(threads.submit(() -> hub().pull(NAME, (_, doneBytes, _) -> {
                        if (doneBytes == SENT_BYTES) {
                            halfway.complete(true);
                        }
                    })));
                    halfway.get();
                }
                child = startChild();
                awaitLine(child, HALFWAY);
            } finally {
                sendTheRest.complete(true);
            }
            awaitLine(child, snapshot().toString());
            for (Future<Path> result : results) {
                assertThat(result.get().resolve(WEIGHTS)).hasBinaryContent(weights);
            }
        }
        assertThat(rangesAsked()).containsExactly("all");
    }

    @Test
    void aCachedModelLoadsNoNetworkClasses() throws Exception {
        resolve(NAME);
        Path log = home.resolve("classes.log");
        Process child = startChild("-Xlog:class+load:file=" + log);
        awaitLine(child, snapshot().toString());
        assertThat(child.waitFor()).isZero();
        assertThat(Files.readString(log)).contains(Hub.class.getName()).doesNotContain("net.http", "javax.net.ssl");
    }

    private void holdWeightsHalfway() {
        repo.fault(WEIGHTS, 1, exchange -> {
            FakeRepo.sendFile(exchange, weights, SENT_BYTES);
            sendTheRest.join();
            exchange.socket().getOutputStream().write(weights, SENT_BYTES, weights.length - SENT_BYTES);
        });
    }

    private Process startChild(String... options) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(ChildJvm.JAVA);
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Child.class.getName(), NAME));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(environment);
        children.add(builder.start());
        return children.getLast();
    }

    private static void awaitLine(Process child, String expected) throws IOException {
        List<String> lines = new ArrayList<>();
        while (!lines.contains(expected)) {
            String line = child.inputReader(UTF_8).readLine();
            assertThat(line).as("the child ended after %s", lines).isNotNull();
            lines.add(line);
        }
    }
}
