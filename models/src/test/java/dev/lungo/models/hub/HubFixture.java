package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lungo.models.hub.LoopbackServer.Exchange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A small safetensors model on a local hub, an empty cache, and pauses that are recorded instead of taken. */
@Timeout(120)
abstract class HubFixture {
    static final String NAME = FakeRepo.NAME;
    static final String WEIGHTS = "model.safetensors";
    static final DownloadListener SILENT = (_, _, _) -> {};

    final byte[] weights = new byte[200_000];
    final FakeRepo repo = new FakeRepo();
    final LoopbackServer server = new LoopbackServer(repo);
    final Map<String, String> environment = new HashMap<>();
    final List<Duration> pauses = new CopyOnWriteArrayList<>();

    @TempDir
    Path home;

    @BeforeEach
    void publishModel() {
        new Random(1).nextBytes(weights);
        repo.add("tokenizer.json");
        repo.files.put("config.json", "hello world\n".getBytes(UTF_8));
        repo.files.put(WEIGHTS, weights);
        environment.put("HF_HOME", home.toString());
        environment.put("HF_ENDPOINT", server.url());
    }

    @AfterEach
    void stopServer() throws IOException {
        server.close();
    }

    Hub hub() {
        return new Hub(environment, pauses::add);
    }

    Path resolve(String model) {
        return hub().resolve(model, Need.WEIGHTS, SILENT);
    }

    AbstractStringAssert<?> assertRefusal(String model) {
        HubException refusal = catchThrowableOfType(HubException.class, () -> resolve(model));
        assertThat(refusal).as("the refusal of " + model).isNotNull();
        assertThat(refusal.getMessage().lines()).hasSizeBetween(1, 2);
        return assertThat(refusal.getMessage());
    }

    Path cached(String path) {
        return home.resolve("hub/models--org--model").resolve(path);
    }

    Path snapshot() {
        return cached("snapshots/" + repo.commit);
    }

    List<Exchange> requestsFor(String file) {
        return server.requests.stream().filter(r -> r.path().endsWith(file)).toList();
    }

    List<String> rangesAsked() {
        return requestsFor(WEIGHTS).stream()
                .map(request -> request.headers().getOrDefault("Range", "all"))
                .toList();
    }

    static List<String> filesIn(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile)
                    .map(path -> folder.relativize(path).toString())
                    .toList();
        }
    }

    static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
